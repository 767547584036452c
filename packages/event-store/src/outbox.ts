import { gauge, type Loop, type Service } from '@assay/runtime';
import type { Database, Sql } from './database.ts';

export interface Announcement {
  subject: string;
  payload: object;
}

/** Puts events in the outbox, in order. They are published only if the transaction commits. */
export async function announce(sql: Sql, announcements: Announcement[]): Promise<void> {
  if (announcements.length === 0) return;
  await sql.query('INSERT INTO outbox (subject, payload) SELECT * FROM unnest($1::text[], $2::text[])', [
    announcements.map(({ subject }) => subject),
    announcements.map(({ payload }) => JSON.stringify(payload)),
  ]);
}

type Message = Pick<Announcement, 'subject'> & { payload: string };

/** Neighbouring events of one subject become a JSON array, while that stays within `maxChars`. */
function bundled(rows: Message[], maxChars: number): Message[] {
  const bundles: { subject: string; payloads: string[]; chars: number }[] = [];
  for (const { subject, payload } of rows) {
    const last = bundles.at(-1);
    if (last?.subject === subject && (last.chars += payload.length) <= maxChars) last.payloads.push(payload);
    else bundles.push({ subject, payloads: [payload], chars: payload.length });
  }
  return bundles.map(({ subject, payloads }) => ({
    subject,
    payload: payloads.length > 1 ? `[${payloads.join()}]` : payloads.join(),
  }));
}

/** Publishes the outbox in order. A crash between publishing and committing publishes again, under the same ids. */
export function relayOutbox(
  service: Service,
  db: Database,
  publish: (subject: string, payload: string) => Promise<void>,
  { bundleChars = 0 } = {},
): Loop {
  gauge('assay_outbox_lag_seconds', 'Age of the oldest event that is not yet relayed', [], async () => {
    const [row] = await db.query<{ age: number }>(
      'SELECT coalesce(extract(epoch FROM now() - min(queued_at)), 0)::float8 AS age FROM outbox',
    );
    return row?.age ?? 0;
  });

  const relaySome = () =>
    db.transaction(async (sql) => {
      const rows = await sql.query<{ position: number; subject: string; payload: string }>(
        'SELECT position, subject, payload FROM outbox ORDER BY position LIMIT 100 FOR UPDATE',
      );
      if (rows.length === 0) return;
      for (const { subject, payload } of bundled(rows, bundleChars)) await publish(subject, payload);
      await sql.query('DELETE FROM outbox WHERE position = ANY($1)', [rows.map(({ position }) => position)]);
      relay.wake();
    });
  const relay: Loop = service.every(1000, 'relaying the outbox', relaySome, { essential: true });
  return relay;
}
