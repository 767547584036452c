import { Name, SCOPES, Tier, Usage } from '@assay/api';
import { z } from 'zod';
import { Nothing, operation, orRefusal } from './operation.ts';

/** A gateway never answers a request whose reservation is older than this. */
export const ANSWER_DEADLINE_MS = 15_000;
/** An unsettled reservation is abandoned after this long. The margin covers clocks that disagree. */
export const RESERVATION_TTL_MS = ANSWER_DEADLINE_MS + 5000;

export const MAX_ACTIVE_KEYS = 100;

/** The SHA-256 of an API key, in hex. Keys themselves never travel on the bus. */
const KeyHash = z.string().regex(/^[0-9a-f]{64}$/);

const OverLimit = z.object({
  refused: z.enum(['quota', 'rate']),
  remaining: z.int().nullable(),
  retry_after_s: z.int(),
});

/** `remaining` is the calls left afterwards, or null without a cap. Refusals come first, or they would parse as the last. */
const Slot = z.union([
  OverLimit,
  z.object({ refused: z.literal('scope'), remaining: z.int().nullable() }),
  z.object({ remaining: z.int().nullable() }),
]);
export type Slot = z.infer<typeof Slot>;

const Admission = z.object({
  account_id: z.string(),
  key_id: z.string(),
  tier: Tier,
  cap: z.int().nullable(),
  period_end_ms: z.number(),
  slots: z.array(Slot),
  /** Set for requests that are only authenticated, when even one call would be refused. */
  exhausted: OverLimit.optional(),
});
export type Admission = z.infer<typeof Admission>;

const KEY_REFUSALS = ['unknown_key', 'retired_key', 'expired_key'] as const;
export type KeyRefusal = { refused: (typeof KEY_REFUSALS)[number] };

/** Another transaction holds the account's meter. Nothing was reserved. */
const Busy = z.object({ refused: z.literal('busy'), account_id: z.string() });
export type Busy = z.infer<typeof Busy>;
export const isBusy = (outcome: object): outcome is Busy => 'refused' in outcome && outcome.refused === 'busy';

/** Requests of one key that were waiting together and need the same scope. They share one reservation. */
const Ask = z.object({
  id: z.string(),
  key_hash: KeyHash,
  /** The calls that each request needs. One that needs 0 is only authenticated. */
  calls: z.array(z.int().nonnegative()),
  /** The scopes of which the key needs one. The previous release does not say, and a limited key is unknown to it. */
  needs: z.array(z.string()).readonly().optional(),
  /** Whether to wait a while for the account's meter. The previous release does not say, and must never get `Busy`. */
  if_locked: z.enum(['skip', 'wait']).optional(),
});
export type Ask = z.infer<typeof Ask>;

export const Account = z.object({
  account_id: z.string(),
  name: z.string(),
  tier: Tier,
  /** A Platform contract's figure. 0 means none. */
  included_calls: z.int(),
  created_at: z.string(),
});
export type Account = z.infer<typeof Account>;

export const Key = z.object({
  key_id: z.string(),
  account_id: z.string(),
  name: z.string(),
  status: z.enum(['active', 'revoked', 'retired']),
  /** The key's first characters, to tell keys apart. */
  prefix: z.string(),
  created_at: z.string(),
  last_used_at: z.string().nullable(),
  // The previous release sends none of these three.
  /** None means all rights. */
  scopes: z.array(z.string()).default([]),
  expires_at: z.string().nullable().default(null),
  /** Expiry does not change `status`. */
  expired: z.boolean().default(false),
});
export type Key = z.infer<typeof Key>;

const KeyLimits = z.object({ scopes: z.array(z.enum(SCOPES)), expires_at: z.iso.datetime().nullable() });
export type KeyLimits = z.infer<typeof KeyLimits>;

export const UsageReport = z.object({
  account_id: z.string(),
  name: z.string(),
  ...Usage.omit({ key_calls_this_month: true, account_calls_this_month: true }).shape,
  calls: z.int(),
  keys: z.array(z.object({ key_id: z.string(), name: z.string(), calls: z.int() })),
});
export type UsageReport = z.infer<typeof UsageReport>;

const OfAccount = z.object({ account_id: Name });
const AccountOrRefusal = orRefusal(Account, 'unknown_account', 'not_platform');
/** `self_service` marks a key that the account makes for itself. Only those are refused at MAX_ACTIVE_KEYS. */
const NewKey = OfAccount.extend({
  name: Name,
  hash: KeyHash,
  prefix: Name,
  self_service: z.boolean().optional(),
  /** With it, a request can be repeated, and gives the key that it made before. The previous release ignores it. */
  key_id: z.uuid().optional(),
});
const KeyOrRefusal = orRefusal(Key, 'unknown_account', 'too_many_keys');

export const metering = {
  admit: operation('metering.admit', z.array(Ask), z.array(z.union([orRefusal(Admission, ...KEY_REFUSALS), Busy]))),
  /** Voids slots, billed already or not. Without `slots`, the whole reservation, even one that is yet to be made. */
  release: operation(
    'metering.release',
    z.array(z.object({ id: z.string(), slots: z.array(z.int().nonnegative()).optional() })),
    Nothing,
  ),
  usage: operation('metering.usage', OfAccount.extend({ key_id: z.string() }), Usage),
  /** The billing period that contains `at`, for one account or all. */
  report: operation(
    'metering.report',
    z.object({ at: z.iso.datetime(), account_id: Name.optional() }),
    orRefusal(z.array(UsageReport), 'unknown_account'),
  ),
  createAccount: operation(
    'metering.account.create',
    z.object({ name: Name, tier: Tier, included_calls: z.int().nonnegative().optional() }),
    AccountOrRefusal,
  ),
  setTier: operation('metering.account.set-tier', OfAccount.extend({ tier: Tier }), AccountOrRefusal),
  setIncludedCalls: operation(
    'metering.account.set-included-calls',
    OfAccount.extend({ included_calls: z.int().nonnegative() }),
    AccountOrRefusal,
  ),
  listAccounts: operation('metering.account.list', Nothing, z.array(Account)),
  tiers: operation(
    'metering.account.tiers',
    z.object({ account_ids: z.array(z.string()) }),
    z.array(Account.pick({ account_id: true, tier: true })),
  ),
  createKey: operation('metering.key.create', NewKey, KeyOrRefusal),
  /** It has its own subject because the previous release would drop the limits, and make a key with all rights. */
  createLimitedKey: operation('metering.key.create-limited', NewKey.extend(KeyLimits.shape), KeyOrRefusal),
  /** With `account_id`, another account's key is unknown. */
  changeKey: operation(
    'metering.key.change',
    z.object({
      key_id: Name,
      account_id: Name.optional(),
      change: z.union([z.object({ status: z.enum(['revoked', 'retired']) }), z.object({ name: Name })]),
    }),
    orRefusal(Key, 'unknown_key', 'built_in_key'),
  ),
  listKeys: operation('metering.key.list', OfAccount.partial(), orRefusal(z.array(Key), 'unknown_account')),
};
