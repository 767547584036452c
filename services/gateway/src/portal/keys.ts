import { createHmac } from 'node:crypto';
import { Name, readExpiry, SCOPES } from '@assay/api';
import type { Bus } from '@assay/bus';
import {
  isLimited,
  LIMITS_NEED_UPGRADE,
  MAX_ACTIVE_KEYS,
  metering,
  newApiKey,
  portalKeyId,
  type Key,
  type PortalKey,
} from '@assay/contracts';
import { Unavailable } from '@assay/runtime';
import { z } from 'zod';
import { readJson, validated } from '../http/input.ts';
import { json, Refusal, refusing, type Call, type Routes } from '../http/reply.ts';
import { newIdOf } from './new-id.ts';
import type { Sessions } from './sessions.ts';

const TOO_MANY_KEYS = `This account has ${MAX_ACTIVE_KEYS} active keys. Revoke one first.`;

const granted = refusing({
  unknown_account: [404, 'This account no longer exists.'],
  unknown_key: [404, 'This account has no such key.'],
  built_in_key: [409, 'The Portal key is built in. It cannot be renamed or revoked.'],
  too_many_keys: [409, TOO_MANY_KEYS],
});

const Naming = z.object({ name: Name }, 'must be an object with a name');
const nameIn = async (call: Call) => validated(Naming, await readJson(call)).name.trim();
const describe = (key: Key): PortalKey => ({ ...key, built_in: key.key_id === portalKeyId(key.account_id) });

const NewKey = Naming.extend({
  scopes: z.array(z.enum(SCOPES, `must be one of ${SCOPES.join(', ')}`), 'must be a list').default([]),
  expires: z.string('must be a string').optional(),
  /** Random text that only the page knows. The same seed gives the same key, so a lost reply can be had again. */
  seed: z.string('must be a string').min(32, 'must be at least 32 characters').optional(),
});

function expiryOf(text: string | undefined): string | null {
  if (text === undefined) return null;
  const read = readExpiry(text, Date.now());
  if ('problem' in read) throw new Refusal(422, `The expiry ${read.problem}.`);
  return read.expires_at;
}

function explainSilence(error: unknown): never {
  throw error instanceof Unavailable ? new Unavailable(`${error.message} ${LIMITS_NEED_UPGRADE}`) : error;
}

export function keyRoutes(bus: Bus, { signedIn }: Sessions): Routes {
  const list = async (account_id: string) =>
    granted(await bus.request(metering.listKeys, { account_id })).map(describe);

  async function change(call: Call, account_id: string, wanted: { name: string } | { status: 'revoked' }) {
    const key_id = validated(Name, call.params.id, 404);
    return json(describe(granted(await bus.request(metering.changeKey, { account_id, key_id, change: wanted }))));
  }

  const create = signedIn(async (call, { account_id, key_hash }) => {
    const { name, scopes, expires, seed } = validated(NewKey, await readJson(call));
    const key_id = newIdOf(call);
    const limits = { scopes, expires_at: expiryOf(expires) };
    // Metering decides the cap. Its previous release does not, and may still be answering during a rollout.
    const active = (await list(account_id)).filter((key) => key.status === 'active' && !key.expired && !key.built_in);
    if (active.filter((key) => key.key_id !== key_id).length >= MAX_ACTIVE_KEYS) throw new Refusal(409, TOO_MANY_KEYS);
    const { apiKey, hash, prefix } = newApiKey(
      seed ? createHmac('sha256', key_hash).update(`${key_id} ${seed}`).digest() : undefined,
    );
    const wanted = { account_id, key_id, name: name.trim(), hash, prefix, self_service: true };
    const key = granted(
      isLimited(limits)
        ? await bus.request(metering.createLimitedKey, { ...wanted, ...limits }).catch(explainSilence)
        : await bus.request(metering.createKey, wanted),
    );
    if (key.status !== 'active' || key.expired || key.prefix !== prefix)
      throw new Refusal(410, 'The key that was made under this id cannot be shown again.');
    return json({ ...describe(key), api_key: apiKey }, 201);
  });

  return {
    '/portal/api/keys': {
      GET: signedIn(async (_call, { account_id }) => json(await list(account_id))),
      POST: create,
    },
    // The page sends limits here. The previous release would drop them at the path above, and lacks this one.
    '/portal/api/limited-keys': { POST: create },
    '/portal/api/keys/:id': {
      PATCH: signedIn(async (call, { account_id }) => change(call, account_id, { name: await nameIn(call) })),
      DELETE: signedIn((call, { account_id }) => change(call, account_id, { status: 'revoked' })),
    },
  };
}
