import { Name, Tier, Usage } from '@assay/api';
import { z } from 'zod';
import { Nothing, operation, orRefusal } from './operation.ts';

/** A gateway never answers a request whose reservation is older than this. */
export const ANSWER_DEADLINE_MS = 15_000;
/** An unsettled reservation is abandoned after this long. The margin covers clocks that disagree. */
export const RESERVATION_TTL_MS = ANSWER_DEADLINE_MS + 5000;

export const MAX_ACTIVE_KEYS = 100;

/** The SHA-256 of an API key, in hex. Keys themselves never travel on the bus. */
const KeyHash = z.string().regex(/^[0-9a-f]{64}$/);

/** `remaining` is the calls left afterwards, or null without a cap. The refusal comes first, or it would parse as the other. */
const Slot = z.union([
  z.object({ refused: z.enum(['quota', 'rate']), remaining: z.int().nullable(), retry_after_s: z.int() }),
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
});
export type Admission = z.infer<typeof Admission>;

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
});
export type Key = z.infer<typeof Key>;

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

export const metering = {
  /**
   * Each entry is one reservation: the requests of one key that were waiting together, with the calls that each
   * needs. A request that needs 0 calls is only authenticated.
   */
  admit: operation(
    'metering.admit',
    z.array(z.object({ id: z.string(), key_hash: KeyHash, calls: z.array(z.int().nonnegative()) })),
    z.array(orRefusal(Admission, 'unknown_key', 'retired_key')),
  ),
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
  /** `self_service` marks a key that the account makes for itself. Only those are refused at MAX_ACTIVE_KEYS. */
  createKey: operation(
    'metering.key.create',
    OfAccount.extend({ name: Name, hash: KeyHash, prefix: Name, self_service: z.boolean().optional() }),
    orRefusal(Key, 'unknown_account', 'too_many_keys'),
  ),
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
