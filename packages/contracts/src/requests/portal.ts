import { randomBytes } from 'node:crypto';
import { Name, Timestamp } from '@assay/api';
import { z } from 'zod';
import { hashSecret } from '../api-key.ts';
import { Account } from './metering.ts';
import { Nothing, operation, orRefusal } from './operation.ts';

export const LOGIN_LINK_TTL_MINUTES = 15;
export const SESSION_TTL_HOURS = 12;

/** The built-in key that the portal's calls are billed to. Its secret is never issued. */
export const portalKeyId = (accountId: string): string => `portal-${accountId}`;

/** For a session or a sign-in link. Only the hash crosses the bus. */
export function newToken() {
  const token = randomBytes(32).toString('base64url');
  return { token, hash: hashSecret(token) };
}

const Hash = z.string().regex(/^[0-9a-f]{64}$/);
const OfAccount = z.object({ account_id: Name });

/** Who an OpenID Connect provider says someone is. Both parts are compared exactly. */
export const Identity = z.object({ issuer: Name, subject: Name });
export type Identity = z.infer<typeof Identity>;

const LinkedIdentity = OfAccount.extend(Identity.shape);
export type LinkedIdentity = z.infer<typeof LinkedIdentity>;

const Session = Account.pick({ account_id: true, name: true, tier: true }).extend({ key_hash: Hash });
export type Session = z.infer<typeof Session>;

const DailyCalls = z.object({ day: z.iso.date(), key_id: z.string(), calls: z.int() });
export type DailyCalls = z.infer<typeof DailyCalls>;

export const portal = {
  createLink: operation(
    'metering.portal.link.create',
    OfAccount.extend({ link_hash: Hash }),
    orRefusal(z.object({ expires_at: Timestamp }), 'unknown_account'),
  ),
  signInByLink: operation(
    'metering.portal.sign-in.link',
    z.object({ link_hash: Hash, session_hash: Hash }),
    orRefusal(OfAccount, 'unknown_link'),
  ),
  /** With `new_account_name`, an identity that has no account gets a Free one. */
  signInByIdentity: operation(
    'metering.portal.sign-in.identity',
    z.object({ identity: Identity, session_hash: Hash, new_account_name: Name.optional() }),
    orRefusal(OfAccount, 'unknown_identity'),
  ),
  session: operation('metering.portal.session', z.object({ session_hash: Hash }), Session.nullable()),
  signOut: operation('metering.portal.sign-out', z.object({ session_hash: Hash }), Nothing),
  /** Ends all of an account's sessions and unused links. */
  signOutAll: operation(
    'metering.portal.sign-out-all',
    OfAccount,
    orRefusal(z.object({ sessions_ended: z.int() }), 'unknown_account'),
  ),
  linkIdentity: operation(
    'metering.identity.link',
    LinkedIdentity,
    orRefusal(LinkedIdentity, 'unknown_account', 'identity_taken'),
  ),
  unlinkIdentity: operation('metering.identity.unlink', Identity, orRefusal(LinkedIdentity, 'unknown_identity')),
  listIdentities: operation('metering.identity.list', OfAccount.partial(), z.array(LinkedIdentity)),
  dailyCalls: operation('metering.portal.daily-calls', OfAccount.extend({ from: z.iso.date() }), z.array(DailyCalls)),
};
