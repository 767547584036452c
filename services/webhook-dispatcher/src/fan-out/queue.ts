// Turns notices into deliveries, a bounded number of bytes to a transaction. The rest is queued in the background.
import { randomUUID } from 'node:crypto';
import { RETRACTION_EVENT, takesEcosystem } from '@assay/api';
import type { Notice } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { tracing } from '@assay/runtime';
import { executeOnDeliveries } from '../deliveries/commands.ts';
import { headDecider, headId } from '../deliveries/heads.ts';
import { splitHead } from '../deliveries/payload.ts';
import type { Store } from '../store.ts';
import { fanOutDecider } from './decider.ts';
import type { FanOut } from './events.ts';
import { bytesEach, countOf, deliveriesOf, SLICE_BYTES } from './plan.ts';

const MAX_DEFERRED_PER_SLICE = 500;

export interface Subscriber {
  id: string;
  events: string[];
  ecosystems: string[] | null;
  created_at: Date;
}

/** A notice, and the test for those that get it, of the subscriptions to its ecosystem. */
export type Addressing = [notice: Notice, wants: (subscriber: Subscriber) => boolean];

/** The lock keeps a subscription from being deleted while something is queued for it. */
const lockSubscribers = (sql: Sql) =>
  sql.query<Subscriber>(
    'SELECT id, events, ecosystems, created_at FROM subscriptions WHERE deleted_at IS NULL FOR SHARE',
    [],
  );

const takingRetractions = (subscribers: Subscriber[]) =>
  new Map(subscribers.map(({ id, events }) => [id, events.includes(RETRACTION_EVENT)]));

/** Queues what fits in this transaction, and defers the other notices whole. */
export async function queueNotices(store: Store, sql: Sql, notices: Addressing[]): Promise<void> {
  if (notices.length === 0) return;
  const subscribers = await lockSubscribers(sql);
  const heads = new Map<string, string>();
  const [now, later]: [FanOut[], FanOut[]] = [[], []];
  let room = SLICE_BYTES;
  for (const [notice, wants] of notices) {
    const subscriptions = subscribers
      .filter((subscriber) => takesEcosystem(subscriber.ecosystems, notice.report.ecosystem) && wants(subscriber))
      .map(({ id }) => id);
    if (subscriptions.length === 0) continue;
    const { report, head } = splitHead(notice.report);
    const fanOut = {
      ...notice,
      report,
      subscriptions,
      head_id: head && headId(head),
      traceparent: tracing.traceparent(),
    };
    if (head && fanOut.head_id) heads.set(fanOut.head_id, head);
    const bytes = countOf(fanOut) * bytesEach(fanOut);
    (bytes <= room ? now : later).push(fanOut);
    if (bytes <= room) room -= bytes;
  }

  const active = takingRetractions(subscribers);
  await store.executeAll(
    sql,
    headDecider,
    [...heads].map(([stream, command]) => ({ stream, command })),
  );
  await executeOnDeliveries(
    store,
    sql,
    now.flatMap((fanOut) => deliveriesOf(fanOut, active)),
  );
  await store.executeAll(
    sql,
    fanOutDecider,
    later.map((fan_out) => ({ stream: `fan-out:${randomUUID()}`, command: { type: 'Defer' as const, fan_out } })),
  );
}

interface Slice {
  id: string;
  fan_out: FanOut;
  queued: number;
  count: number;
}

/** Queues the next deliveries of the deferred fan-outs, the smallest first. Returns whether there were any. */
export const queueDeferred = (store: Store): Promise<boolean> =>
  store.transact(async (sql) => {
    const slices = await sql.query<Slice>(
      `WITH next AS (
         SELECT id, queued, total - queued AS count, bytes_each, reported_us FROM fan_outs
         ORDER BY total - queued, reported_us LIMIT ${MAX_DEFERRED_PER_SLICE} FOR UPDATE SKIP LOCKED),
       sized AS (
         SELECT *, ${SLICE_BYTES} + count * bytes_each - sum(count * bytes_each) OVER (ORDER BY count, reported_us, id) AS room
         FROM next)
       SELECT id, s.queued, least(count, div(room, s.bytes_each))::int AS count, fan_out
       FROM sized s JOIN fan_outs USING (id) WHERE room >= s.bytes_each ORDER BY room DESC`,
      [],
    );
    if (slices.length === 0) return false;
    const active = takingRetractions(await lockSubscribers(sql));
    await executeOnDeliveries(
      store,
      sql,
      slices.flatMap(({ fan_out, queued, count }) => deliveriesOf(fan_out, active, queued, queued + count)),
    );
    await store.executeAll(
      sql,
      fanOutDecider,
      slices.map(({ id, count }) => ({ stream: id, command: { type: 'Advance' as const, count } })),
      { load: () => Promise.resolve(new Map(slices.map(({ id, queued }) => [id, queued]))) },
    );
    return true;
  });
