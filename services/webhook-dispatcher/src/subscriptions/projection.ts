import type { Projection } from '@assay/event-store';
import type { SubscriptionEvent } from './events.ts';

export const subscriptionsProjection: Projection<SubscriptionEvent> = {
  name: 'subscriptions',
  version: 2,
  createSql: `
    CREATE TABLE subscriptions (
      id text COLLATE "C" PRIMARY KEY, account_id text NOT NULL, url text NOT NULL, events text[] NOT NULL,
      sealed_secret text NOT NULL, created_at timestamptz NOT NULL, deleted_at timestamptz, ecosystems text[]);
    CREATE INDEX ON subscriptions (account_id)`,
  types: ['Subscribed', 'Unsubscribed'],
  async apply(sql, events) {
    for (const { stream: account, event, time } of events) {
      if (event.type === 'Subscribed') {
        const row = [event.id, account, event.url, event.events, event.sealed_secret, time, event.ecosystems];
        await sql.query('INSERT INTO subscriptions VALUES ($1, $2, $3, $4, $5, $6, NULL, $7)', row);
      } else {
        await sql.query('UPDATE subscriptions SET deleted_at = $2 WHERE id = $1', [event.id, time]);
      }
    }
  },
};
