import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@assay/bus';
import { riskQuery } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import { counter, Unavailable, type Log } from '@assay/runtime';
import { consumersOfRecords } from './publisher.ts';
import { feedStatuses } from './store/feeds.ts';
import { digests, queueDifferences } from './store/records.ts';

const SLOW_REQUEST_MS = 30_000;
const MAX_ROUNDS = 5;
const BUCKETS_PER_REQUEST = 64;

const repaired = counter('assay_records_republished_total', 'Records published again because digests differed');

export interface Link {
  session: Sql;
  bus: Bus;
  log: Log;
  signal: AbortSignal;
  /** Tells the probes that the import is getting on. */
  advanced: () => void;
  publish(): Promise<void>;
}

/** Waits out a broker or a risk-query that is away, keeping the lock and the work done so far. */
async function persistently<Result>({ session, signal }: Link, work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      await session.query('SELECT 1'); // Throws if it is the database that is away, which took our lock with it.
      await sleep(200, undefined, { signal });
    }
  }
}

/** Tells risk-query which feeds to wait for. It must know before their first records arrive. */
export async function announce(link: Link): Promise<void> {
  const feeds = await feedStatuses(link.session);
  await persistently(link, () => link.bus.request(riskQuery.reconcile, { feeds }, SLOW_REQUEST_MS));
}

/** Resolves when risk-query holds exactly what ingest holds, after publishing again whatever was lost on the way. */
export async function reconcile(link: Link): Promise<void> {
  const { session, bus, log } = link;
  const feeds = await feedStatuses(session);
  const ours = await digests(session);

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const agreed = await persistently(link, async () => {
      await link.publish();
      for (const consumer of await consumersOfRecords(session)) await bus.caughtUp(consumer, 2000);
      const { differing } = await bus.request(riskQuery.reconcile, { feeds, digests: ours }, SLOW_REQUEST_MS);
      for (let at = 0; at < differing.length; at += BUCKETS_PER_REQUEST) {
        const buckets = differing.slice(at, at + BUCKETS_PER_REQUEST);
        const records = await queueDifferences(
          session,
          buckets,
          await bus.request(riskQuery.marks, buckets, SLOW_REQUEST_MS),
        );
        repaired.inc(records);
        log.warn({ records }, 'risk-query differs from the feeds, so these records are published again');
      }
      return differing.length === 0;
    });
    if (agreed) return;
  }
  throw new Error(
    `risk-query still differs from the feeds after ${MAX_ROUNDS} repairs. See \`assay dead-letters list\``,
  );
}
