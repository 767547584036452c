import type { Usage } from '@assay/api';
import type { Account, UsageReport } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { periodAt } from './period.ts';
import { charges } from './tiers.ts';

/** One account's usage in the billing period that contains `atMs`. */
export async function usageReport(sql: Sql, account: Account, atMs: number, usdPerCall: number): Promise<UsageReport> {
  const { startMs, endMs } = periodAt(new Date(account.created_at), atMs);
  const [start, end] = [new Date(startMs).toISOString(), new Date(endMs).toISOString()];
  const keys = await sql.query<UsageReport['keys'][number]>(
    `SELECT k.key_id, k.name, coalesce(sum(u.calls), 0)::bigint AS calls
     FROM keys k LEFT JOIN usage_days u ON (u.account_id, u.key_id) = (k.account_id, k.key_id) AND u.day >= $2 AND u.day < $3
     WHERE k.account_id = $1 GROUP BY k.key_id ORDER BY k.created_at, k.key_id`,
    [account.account_id, start, end],
  );
  const calls = keys.reduce((sum, key) => sum + key.calls, 0);
  const { account_id, name, tier } = account;
  return {
    account_id,
    name,
    tier,
    billing_period_start: start,
    billing_period_end: end,
    calls,
    ...charges(account, calls, usdPerCall),
    keys,
  };
}

export function usageOfKey({ account_id, name, calls, keys, ...rest }: UsageReport, keyId: string): Usage {
  return {
    ...rest,
    account_calls_this_month: calls,
    key_calls_this_month: keys.find(({ key_id }) => key_id === keyId)?.calls ?? 0,
  };
}
