import { randomUUID } from 'node:crypto';
import type { Subscription, SubscriptionRequest } from '@assay/api';
import { isRefusal } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import { cancelPending } from '../deliveries/commands.ts';
import type { Guard } from '../egress/guard.ts';
import type { Store } from '../store.ts';
import { subscriptionDecider } from './decider.ts';
import type { SecretBox } from './secrets.ts';

interface Row extends Pick<Subscription, 'id' | 'url' | 'events'> {
  ecosystems: Subscription['ecosystems'] | null;
  created_at: Date;
}

type Subscribe = SubscriptionRequest & { account_id: string; id?: string };

const NOT_FOUND = { refused: 'not_found' as const };

/** What an account can do with its subscriptions. Another account's are not found. */
export function subscriptions(db: Database, store: Store, guard: Guard, secrets: SecretBox) {
  async function list(accountId: string): Promise<Subscription[]> {
    const rows = await db.query<Row>(
      'SELECT id, url, events, ecosystems, created_at FROM subscriptions WHERE account_id = $1 AND deleted_at IS NULL ORDER BY created_at, id',
      [accountId],
    );
    return rows.map((row) => ({
      ...row,
      ecosystems: row.ecosystems ?? undefined,
      created_at: row.created_at.toISOString(),
    }));
  }

  const isTaken = async (id: string) => (await db.query('SELECT FROM subscriptions WHERE id = $1', [id])).length > 0;

  return {
    list,

    /** With the wrong key every delivery would fail, so the service refuses to start instead. */
    async assertSecretsOpen(): Promise<void> {
      const rows = await db.query<{ id: string; sealed_secret: string }>(
        'SELECT id, sealed_secret FROM subscriptions WHERE deleted_at IS NULL',
      );
      for (const { id, sealed_secret } of rows) secrets.open(sealed_secret, id);
    },

    /** With an `id` that is in use, it makes nothing and gives the subscription that was made before. */
    async subscribe({ account_id, id, url, secret, events, ecosystems }: Subscribe) {
      if (id && (await isTaken(id)))
        return (await list(account_id)).find((made) => made.id === id) ?? { refused: 'id_spent' as const };
      const reason = await guard.problemWith(url);
      if (reason) return { refused: 'bad_url' as const, reason };
      const subscription = {
        id: id ?? randomUUID(),
        url,
        events: [...new Set(events)],
        ecosystems: ecosystems && [...new Set(ecosystems)],
      };
      const sealed_secret = secrets.seal(secret, subscription.id);
      const command = { type: 'Subscribe' as const, ...subscription, sealed_secret };
      const time = new Date();
      const decision = await store.execute(subscriptionDecider, account_id, command, time);
      return isRefusal(decision)
        ? { refused: 'limit_reached' as const }
        : { ...subscription, created_at: time.toISOString() };
    },

    /** Deletes the subscription and cancels its pending deliveries, in one transaction. */
    unsubscribe({ account_id, id }: { account_id: string; id: string }) {
      return store.transact(async (sql) => {
        const [decision] = await store.executeAll(sql, subscriptionDecider, [
          { stream: account_id, command: { type: 'Unsubscribe', id } },
        ]);
        if (isRefusal(decision)) return NOT_FOUND;
        await cancelPending(store, sql, id);
        return {};
      });
    },
  };
}
