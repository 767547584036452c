import { randomUUID } from 'node:crypto';
import type {
  DeliveryPage,
  DeliveryQuery,
  Subscription,
  SubscriptionRequest,
  WebhookDelivery,
  WebhookPayload,
} from '@assay/api';
import type { Database, Sql } from '@assay/event-store';
import type { Guard } from './egress/guard.ts';
import { queued } from './fan-out.ts';
import { serialize, TEST_PAYLOAD } from './rules/payload.ts';
import { evolveSubscriptions, subscribe, unsubscribe, type SubscriptionEvent } from './rules/subscription.ts';
import type { SecretBox } from './secrets.ts';
import {
  lockDeliveries,
  readDeliveries,
  type DeliveryRow,
  type DispatcherEvent,
  type DispatcherLog,
} from './store/log.ts';

interface Owned {
  account_id: string;
  id: string;
}

const NOT_FOUND = { refused: 'not_found' as const };
const ACCOUNT = {
  initial: [],
  evolve: (active: string[], event: DispatcherEvent) => evolveSubscriptions(active, event as SubscriptionEvent),
};

const present = ({
  id,
  subscription_id,
  status,
  body,
  attempts,
  created_at,
  next_attempt_at,
}: DeliveryRow): WebhookDelivery => ({
  id,
  subscription_id,
  status,
  payload: JSON.parse(body) as WebhookPayload,
  attempts,
  created_at,
  next_attempt_at,
});

/** What an account can do with its subscriptions. Another account's are not found. */
export function subscriptions(db: Database, log: DispatcherLog, guard: Guard, secrets: SecretBox) {
  /** The lock keeps the subscription from being deleted while `work` queues something for it. */
  const withSubscription = <Result>({ account_id, id }: Owned, work: (sql: Sql) => Promise<Result>) =>
    log.transact(async (sql) => {
      const found = await sql.query(
        'SELECT FROM subscriptions WHERE id = $1 AND account_id = $2 AND deleted_at IS NULL FOR SHARE',
        [id, account_id],
      );
      return found.length > 0 ? work(sql) : NOT_FOUND;
    });
  const current = async (sql: Sql, id: string) => present((await lockDeliveries(sql, [id]))[0] as DeliveryRow);

  return {
    /** With the wrong key every delivery would fail, so the service refuses to start instead. */
    async assertSecretsOpen(): Promise<void> {
      const rows = await db.query<{ id: string; sealed_secret: string }>(
        'SELECT id, sealed_secret FROM subscriptions WHERE deleted_at IS NULL',
      );
      for (const { id, sealed_secret } of rows) secrets.open(sealed_secret, id);
    },

    async list(accountId: string): Promise<Subscription[]> {
      const rows = await db.query<Omit<Subscription, 'created_at'> & { created_at: Date }>(
        'SELECT id, url, events, created_at FROM subscriptions WHERE account_id = $1 AND deleted_at IS NULL ORDER BY created_at, id',
        [accountId],
      );
      return rows.map((row) => ({ ...row, created_at: row.created_at.toISOString() }));
    },

    async subscribe({ account_id, url, secret, events }: SubscriptionRequest & { account_id: string }) {
      const reason = await guard.problemWith(url);
      if (reason) return { refused: 'bad_url' as const, reason };
      const subscription = { id: randomUUID(), url, events: [...new Set(events)] };
      const sealed = { ...subscription, sealed_secret: secrets.seal(secret, subscription.id) };
      const time = new Date();
      const outcome = await log.execute(ACCOUNT, account_id, (active) => subscribe(active, sealed), time);
      return 'state' in outcome
        ? { ...subscription, created_at: time.toISOString() }
        : { refused: 'limit_reached' as const };
    },

    async unsubscribe({ account_id, id }: Owned) {
      return 'state' in (await log.execute(ACCOUNT, account_id, (active) => unsubscribe(active, id))) ? {} : NOT_FOUND;
    },

    test: (owned: Owned) =>
      withSubscription(owned, async (sql) => {
        const event = queued(owned.id, serialize(TEST_PAYLOAD));
        await log.append(sql, [event], new Date());
        return current(sql, event.stream);
      }),

    retry: (request: Owned & { delivery_id: string }) =>
      withSubscription(request, async (sql) => {
        const [delivery] = await lockDeliveries(sql, [request.delivery_id]);
        if (delivery?.subscription_id !== request.id) return NOT_FOUND;
        if (delivery.status !== 'failed') return { refused: 'not_failed' as const };
        await log.append(
          sql,
          [{ stream: delivery.id, version: delivery.version + 1, event: { type: 'DeliveryRequeued' } }],
          new Date(),
        );
        return current(sql, delivery.id);
      }),

    deliveries: (request: Owned & DeliveryQuery) =>
      withSubscription(request, async (sql): Promise<DeliveryPage> => {
        const rows = await readDeliveries(
          sql,
          `SELECT * FROM deliveries WHERE subscription_id = $1 AND ($2::text IS NULL OR status = $2)
             AND ($3::text IS NULL OR (created_at, id) < (SELECT created_at, id FROM deliveries WHERE id = $3 AND subscription_id = $1))
           ORDER BY created_at DESC, id DESC LIMIT $4`,
          [request.id, request.status, request.cursor, request.limit + 1],
        );
        const deliveries = rows.slice(0, request.limit).map(present);
        return { deliveries, next_cursor: rows.length > request.limit ? (deliveries.at(-1)?.id ?? null) : null };
      }),
  };
}
