import type { Bus } from '@assay/bus';
import {
  ADVISORIES_CHANGED,
  COMPROMISE_CONFIRMED,
  COMPROMISE_RETRACTED,
  envelope,
  EVERY_VERSION,
} from '@assay/contracts';
import type { Sql } from '@assay/event-store';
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
  if (body !== null) {
    return [
      COMPROMISE_CONFIRMED,
      merged({ ...envelope(COMPROMISE_CONFIRMED, undefined, new Date(read_ms)), backfill, feed_record }, body),
    ];
  }
  const [source, ecosystem, name, osv_id] = JSON.parse(key.slice(CLAIM_PREFIX.length)) as string[];
  const retraction = { source, ecosystem, package: name, osv_id, versions: [EVERY_VERSION], feed_record };
  return [COMPROMISE_RETRACTED, JSON.stringify({ ...envelope(COMPROMISE_RETRACTED), ...retraction })];
}

function* toMessages(rows: Pending[]): Iterable<[subject: string, json: string]> {
  const open = new Map<string, string>();
  const close = (subject: string, items: string): [string, string] => [
    subject,
    subject === ADVISORIES_CHANGED ? merged(envelope(subject), `{"records":[${items}]}`) : `[${items}]`,
  ];
  for (const row of rows) {
    const [subject, json] = toEvent(row);
    const items = open.get(subject);
    // News goes out as one plain event, for anyone who listens. Bulk goes many to a message.
    if (subject === COMPROMISE_CONFIRMED && !row.backfill) yield [subject, json];
    else if (items !== undefined && items.length + json.length <= MESSAGE_CHARS) open.set(subject, `${items},${json}`);
    else {
      if (items !== undefined) yield close(subject, items);
      open.set(subject, json);
    }
  }
  for (const [subject, items] of open) yield close(subject, items);
}

/** Publishes every row changed since the last call. A crash publishes the last page again, which changes nothing. */
export async function publishPending(db: Sql, bus: Bus, signal: AbortSignal): Promise<void> {
  for (;;) {
    signal.throwIfAborted();
    const rows = await db.query<Pending>(
      `WITH page AS (SELECT key, feed, hash, revision, read_ms, backfill, body FROM records
                     WHERE revision > (SELECT revision FROM published) ORDER BY revision LIMIT ${PAGE}),
            sized AS (SELECT *, sum(octet_length(body)) OVER (ORDER BY revision) - octet_length(body) AS ahead FROM page)
       SELECT * FROM sized WHERE revision < ALL (SELECT revision FROM sized WHERE ahead > ${PAGE_BYTES})
       ORDER BY revision`,
    );
    if (rows.length === 0) return;
    for (const [subject, json] of toMessages(rows)) await bus.publish(subject, json);
    await db.query('UPDATE published SET revision = $1', [rows.at(-1)?.revision]);
  }
}
