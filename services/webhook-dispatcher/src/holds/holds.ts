// While an account's tier has no webhooks, its deliveries are queued as ever and stay pending. None is dropped.
import type { Sql } from '@assay/event-store';
import type { Log } from '@assay/runtime';
import type { Leased } from '../deliveries/lease.ts';
import type { FindOffTier } from './tiers.ts';

export const REVIEW_HOLDS_MS = 2000;
/** After waiting in vain, the next question is put off by this many times the wait, so that a hang slows few deliveries. */
const REST_FACTOR = 10;

export function holds(db: Sql, findOffTier: FindOffTier, log: Log, now = () => performance.now()) {
  let restUntilMs = 0;

  /** In doubt, nobody is: a webhook too many does less harm than one that comes late. */
  async function knownOffTier(accountIds: string[]): Promise<string[]> {
    const askedMs = now();
    if (accountIds.length === 0 || askedMs < restUntilMs) return [];
    return findOffTier(accountIds).catch((err: unknown) => {
      restUntilMs = now() + (now() - askedMs) * REST_FACTOR;
      log.debug({ err }, 'tiers cannot be read, so deliveries are sent unchecked');
      return [];
    });
  }

  return {
    /** Returns the deliveries that may be sent. The others go back to the queue, and their accounts on hold. */
    screen: async (leased: Leased[]): Promise<Leased[]> => {
      const offTier = await knownOffTier([...new Set(leased.map(({ account_id }) => account_id))]);
      if (offTier.length === 0) return leased;
      const isHeld = ({ account_id }: Leased) => offTier.includes(account_id);
      await db.query(
        `WITH held AS (INSERT INTO holds SELECT unnest($1::text[]) ORDER BY 1 ON CONFLICT DO NOTHING)
         UPDATE deliveries SET next_attempt_at = created_at WHERE id = ANY($2) AND status = 'pending'`,
        [offTier, leased.filter(isHeld).map(({ id }) => id)],
      );
      log.info({ account_ids: offTier }, 'holding the deliveries of accounts whose tier has no webhooks');
      return leased.filter((delivery) => !isHeld(delivery));
    },

    /** Lifts the holds of accounts that have webhooks again, or no subscription left. */
    review: async (): Promise<void> => {
      const rows = await db.query<{ account_id: string; subscribed: boolean }>(
        `SELECT account_id, account_id IN (SELECT account_id FROM subscriptions WHERE deleted_at IS NULL) AS subscribed
         FROM holds`,
      );
      if (rows.length === 0) return;
      const offTier = new Set(await findOffTier(rows.map(({ account_id }) => account_id)));
      const lifted = rows.filter((row) => !row.subscribed || !offTier.has(row.account_id)).map((row) => row.account_id);
      if (lifted.length === 0) return;
      await db.query('DELETE FROM holds WHERE account_id = ANY($1)', [lifted]);
      log.info({ account_ids: lifted }, 'lifted the hold on the deliveries of accounts');
    },
  };
}
