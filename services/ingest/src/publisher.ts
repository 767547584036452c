import { BASE_ECOSYSTEMS } from '@assay/api';
import type { Bus } from '@assay/bus';
import {
  ADVISORIES_CHANGED,
  COMPROMISE_CONFIRMED,
  COMPROMISE_RETRACTED,
  CONSUMERS,
  envelope,
  EVERY_VERSION,
  kindOf,
  subjectFor,
  type Consumer,
} from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { Rejected } from '@assay/runtime';
import { CLAIM_PREFIX } from './changes.ts';

const PAGE = 500;
const PAGE_BYTES = 16_000_000;
/** Applying a message holds up risk-query's event loop, and with it checks, so messages stay well below the limit. */
const MESSAGE_CHARS = 200_000;

interface Pending {
  key: string;
  feed: string;
  hash: number;
  revision: number;
  read_ms: number;
  backfill: boolean | null;
  body: string | null;
}

/** Bodies are stored as JSON and are joined to their events as text. */
const merged = (fields: object, json: string) => `${JSON.stringify(fields).slice(0, -1)},${json.slice(1)}`;

function toEvent({ key, feed, hash, read_ms, backfill, body }: Pending): [subject: string, json: string] {
  if (!key.startsWith(CLAIM_PREFIX)) return [ADVISORIES_CHANGED, merged({ feed, key, hash }, `{"body":${body}}`)];
  const feed_record = { feed, key, hash };
  const [source, ecosystem = '', name, osv_id] = JSON.parse(key.slice(CLAIM_PREFIX.length)) as string[];
  if (body !== null) {
    return [
      subjectFor(COMPROMISE_CONFIRMED, ecosystem),
      merged({ ...envelope(COMPROMISE_CONFIRMED, undefined, new Date(read_ms)), backfill, feed_record }, body),
    ];
  }
  const retraction = { source, ecosystem, package: name, osv_id, versions: [EVERY_VERSION], feed_record };
  return [
    subjectFor(COMPROMISE_RETRACTED, ecosystem),
    JSON.stringify({ ...envelope(COMPROMISE_RETRACTED), ...retraction }),
  ];
}

interface Message {
  subject: string;
  json: string;
  rows: Pending[];
}

function* toMessages(rows: Pending[]): Iterable<Message> {
  const open = new Map<string, Message>();
  const close = ({ subject, json, rows }: Message): Message => ({
    subject,
    json: subject === ADVISORIES_CHANGED ? merged(envelope(subject), `{"records":[${json}]}`) : `[${json}]`,
    rows,
  });
  for (const row of rows) {
    const [subject, json] = toEvent(row);
    const batch = open.get(subject);
    // News goes out as one plain event, for anyone who listens. Bulk goes many to a message.
    if (kindOf(subject) === COMPROMISE_CONFIRMED && !row.backfill) yield { subject, json, rows: [row] };
    else if (batch && batch.json.length + json.length <= MESSAGE_CHARS) {
      batch.json += `,${json}`;
      batch.rows.push(row);
    } else {
      if (batch) yield close(batch);
      open.set(subject, { subject, json, rows: [row] });
    }
  }
  for (const batch of open.values()) yield close(batch);
}

/**
 * Halves a message that is too large for the broker. A row that is too large by itself becomes a dead letter, so that it
 * holds up no other. Reconciling finds it missing and sends it again.
 */
async function publishRows(bus: Bus, pending: Pending[], signal: AbortSignal): Promise<void> {
  for (const { subject, json, rows } of toMessages(pending)) {
    try {
      await bus.publish(subject, json, { waitForRoom: signal });
    } catch (error) {
      if (!(error instanceof Rejected)) throw error;
      if (rows.length > 1) {
        const half = rows.length >> 1;
        for (const part of [rows.slice(0, half), rows.slice(half)]) await publishRows(bus, part, signal);
      } else {
        await bus.addDeadLetters(
          rows.map(({ key, hash, read_ms }) => ({
            id: `${read_ms * 1000}-${Math.abs(hash)}-0`,
            subject,
            payload: json,
            reason: `${key} was not sent. ${error.message}`,
          })),
        );
      }
    }
  }
}

/** Publishes every row changed since the last call. A crash publishes the last page again, which changes nothing. */
export async function publishPending(db: Sql, bus: Bus, signal: AbortSignal): Promise<void> {
  for (;;) {
    signal.throwIfAborted();
    const rows = await db.query<Pending>(
      `WITH page AS (SELECT key, feed, hash, revision, read_ms, backfill, body FROM records
                     WHERE revision > (SELECT revision FROM published) ORDER BY revision LIMIT ${PAGE}),
            sized AS (SELECT *, sum(octet_length(body)) OVER (ORDER BY revision ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
                        AS ahead FROM page)
       SELECT * FROM sized WHERE coalesce(ahead, 0) <= ${PAGE_BYTES} ORDER BY revision`,
    );
    if (rows.length === 0) return;
    await publishRows(bus, rows, signal);
    await db.query('UPDATE published SET revision = $1', [rows.at(-1)?.revision]);
  }
}

/** The consumers that apply ingest's records. One that has nothing to apply is left out, as an older risk-query lacks it. */
export async function consumersOfRecords(db: Sql): Promise<Consumer[]> {
  // A claim's key is a JSON array whose second string is the ecosystem.
  const others = await db.query(
    `SELECT FROM records WHERE starts_with(key, $1) AND split_part(key, '"', 4) <> ALL($2) LIMIT 1`,
    [CLAIM_PREFIX, BASE_ECOSYSTEMS],
  );
  return [CONSUMERS.advisories, CONSUMERS.incidents, ...(others.length > 0 ? [CONSUMERS.otherIncidents] : [])];
}
