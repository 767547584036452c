import { Tier } from '@assay/api';
import { envelope, portalKeyId } from '@assay/contracts';
import type { EventOf, Recorded, Upcast } from '@assay/event-store';
import { z } from 'zod';

const OfKey = z.object({ key_id: z.string() });
const Identity = z.object({ issuer: z.string(), subject: z.string() });

/** An account's id is the name of its stream. */
export const ACCOUNT_EVENTS = {
  AccountCreated: z.object({ name: z.string(), tier: Tier, included_calls: z.number() }),
  TierChanged: z.object({ tier: Tier }),
  IncludedCallsChanged: z.object({ included_calls: z.number() }),
  KeyCreated: OfKey.extend({
    name: z.string(),
    hash: z.string(),
    prefix: z.string(),
    built_in: z.boolean(),
    /** Any text, so that a scope of a later release can be read. */
    scopes: z.array(z.string()),
    expires_at: z.string().nullable(),
  }),
  KeyRenamed: OfKey.extend({ name: z.string() }),
  KeyRevoked: OfKey,
  KeyRetired: OfKey,
  IdentityLinked: Identity,
  IdentityUnlinked: Identity,
};
export type AccountEvent = EventOf<typeof ACCOUNT_EVENTS>;
export type EventOfType<Type extends AccountEvent['type']> = Extract<AccountEvent, { type: Type }>;

const addBuiltIn: Upcast = (key, accountId) => ({ ...key, built_in: key.key_id === portalKeyId(accountId) });
const addNoLimits: Upcast = (key) => ({ ...key, scopes: [], expires_at: null });
export const ACCOUNT_UPCASTS = { KeyCreated: [addBuiltIn, addNoLimits] };

const SUBJECTS: Partial<Record<AccountEvent['type'], string>> = {
  AccountCreated: 'accounts.created',
  TierChanged: 'accounts.tier-changed',
  IncludedCallsChanged: 'accounts.included-calls-changed',
  KeyCreated: 'accounts.key-created',
  KeyRevoked: 'accounts.key-revoked',
  KeyRetired: 'accounts.key-retired',
};

/** Fields that are not published. A key's hash is what a gateway presents to metering, so it is a secret. */
const PRIVATE = { hash: undefined, built_in: undefined };

/** The message on the bus that tells other systems of an event, if there is one. */
export function announcementOf({ stream, id, time, event }: Recorded<AccountEvent>) {
  const subject = SUBJECTS[event.type];
  if (subject === undefined) return undefined;
  return { subject, payload: { ...event, ...PRIVATE, ...envelope(subject, id, time), account_id: stream } };
}
