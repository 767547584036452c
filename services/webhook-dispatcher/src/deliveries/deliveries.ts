import { isProjectEvent, type DeliveryPage, type DeliveryQuery, type WebhookDelivery } from '@assay/api';
import { isRefusal } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import type { Store } from '../store.ts';
import { executeOnDeliveries, newDelivery } from './commands.ts';
import { joinHead, serialize, TEST_PAYLOAD, testProjectPayload } from './payload.ts';

/** A subscription's id, and the account that asks for it. */
interface Owned {
  account_id: string;
  id: string;
}

interface Row extends Pick<WebhookDelivery, 'id' | 'subscription_id' | 'status' | 'attempts'> {
  head: string | null;
  body: string;
  created_at: Date;
  next_attempt_at: Date | null;
}

const ROWS = 'SELECT *, (SELECT head FROM heads WHERE head_id = deliveries.head_id) AS head FROM deliveries';
const NOT_FOUND = { refused: 'not_found' as const };

const present = (row: Row): WebhookDelivery => ({
  id: row.id,
  subscription_id: row.subscription_id,
  status: row.status,
  payload: JSON.parse(joinHead(row)) as WebhookDelivery['payload'],
  attempts: row.attempts,
  created_at: row.created_at.toISOString(),
  next_attempt_at: row.next_attempt_at?.toISOString() ?? null,
});

async function find(sql: Sql, subscriptionId: string, id: string) {
  const [row] = await sql.query<Row>(`${ROWS} WHERE subscription_id = $1 AND id = $2`, [subscriptionId, id]);
  return row ? present(row) : NOT_FOUND;
}

/** What an account can do with the deliveries of its subscriptions. */
export function deliveries(store: Store) {
  /** The lock keeps the subscription from being deleted while `work` queues something for it. */
  const withSubscription = <Result>({ account_id, id }: Owned, work: (sql: Sql, events: string[]) => Promise<Result>) =>
    store.transact(async (sql) => {
      const [found] = await sql.query<{ events: string[] }>(
        'SELECT events FROM subscriptions WHERE id = $1 AND account_id = $2 AND deleted_at IS NULL FOR SHARE',
        [id, account_id],
      );
      return found ? work(sql, found.events) : NOT_FOUND;
    });

  return {
    test: (owned: Owned) =>
      withSubscription(owned, async (sql, events) => {
        const [only] = events.every(isProjectEvent) ? events : [];
        const delivery = newDelivery(owned.id, serialize(only ? testProjectPayload(only, new Date()) : TEST_PAYLOAD));
        await executeOnDeliveries(store, sql, [delivery]);
        return find(sql, owned.id, delivery.stream);
      }),

    retry: ({ delivery_id, ...owned }: Owned & { delivery_id: string }) =>
      withSubscription(owned, async (sql) => {
        if (isRefusal(await find(sql, owned.id, delivery_id))) return NOT_FOUND;
        const [decision] = await executeOnDeliveries(store, sql, [{ stream: delivery_id, command: { type: 'Retry' } }]);
        return isRefusal(decision) ? decision : find(sql, owned.id, delivery_id);
      }),

    list: (request: Owned & DeliveryQuery) =>
      withSubscription(request, async (sql): Promise<DeliveryPage> => {
        const rows = await sql.query<Row>(
          `${ROWS} WHERE subscription_id = $1 AND ($2::text IS NULL OR status = $2)
             AND ($3::text IS NULL OR (created_at, id) < (SELECT created_at, id FROM deliveries WHERE id = $3 AND subscription_id = $1))
           ORDER BY created_at DESC, id DESC LIMIT $4`,
          [request.id, request.status, request.cursor, request.limit + 1],
        );
        const deliveries = rows.slice(0, request.limit).map(present);
        return { deliveries, next_cursor: rows.length > request.limit ? (deliveries.at(-1)?.id ?? null) : null };
      }),
  };
}
