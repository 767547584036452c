// Decides who hears of what.
import { RETRACTION_EVENT, WEBHOOK_EVENT } from '@assay/api';
import type { Received } from '@assay/bus';
import type { CompromiseEvent, Notice } from '@assay/contracts';
import { canonicalName, notifiableVersions, reportOf, scopeOf } from '@assay/domain';
import { eventsOf, type Sql } from '@assay/event-store';
import type { Store } from '../store.ts';
import { confirmationDecider } from './decider.ts';
import { CONFIRMATIONS_STREAM } from './events.ts';
import { queueNotices, type Addressing, type Subscriber } from './queue.ts';

const CLOCK_TOLERANCE_MS = 5000;

/** A publisher's clock may be a little off, or count only seconds. That must not cost a subscriber its delivery. */
function happenedAtMs({ event, brokerTimeUs }: Received<CompromiseEvent>): number {
  const [claimedMs, brokerMs] = [event.time ? Date.parse(event.time) : Infinity, brokerTimeUs / 1000];
  return claimedMs < brokerMs - CLOCK_TOLERANCE_MS ? claimedMs : brokerMs;
}

const takes =
  (kinds: string[], atMs: number) =>
  ({ events, created_at }: Subscriber) =>
    created_at.getTime() <= atMs && kinds.every((kind) => events.includes(kind));

function keyedVersions({ event }: Received<CompromiseEvent>) {
  const name = canonicalName(event.ecosystem, event.package);
  return notifiableVersions(event.ecosystem, scopeOf(event)).map(({ version, identity }) => ({
    version,
    key: JSON.stringify([event.ecosystem, name, identity]),
  }));
}

/** Records the confirmations, and returns the keys that were not confirmed before. */
async function confirm(store: Store, sql: Sql, keys: string[]): Promise<Set<string>> {
  async function load() {
    const rows = await sql.query<{ key: string }>(
      'SELECT c.key FROM unnest($1::text[]) AS wanted, LATERAL (SELECT key FROM confirmed WHERE key = wanted OFFSET 0) c',
      [keys],
    );
    return new Map([[CONFIRMATIONS_STREAM, new Set(rows.map(({ key }) => key))]]);
  }
  const commands = [{ stream: CONFIRMATIONS_STREAM, command: { keys } }];
  const decisions = await store.executeAll(sql, confirmationDecider, commands, { load });
  return new Set(decisions.flatMap(eventsOf).flatMap((event) => event.keys));
}

/** Records each first confirmation and its fan-out in one transaction, so neither exists without the other. */
export function fanOut(store: Store, events: Received<CompromiseEvent>[]): Promise<void> {
  const named = events.map(keyedVersions);
  return store.transact(async (sql) => {
    const news = await confirm(store, sql, [...new Set(named.flat().map(({ key }) => key))]);
    const notices = events.flatMap((received, at): Addressing[] => {
      const { event, brokerId: cause, brokerTimeUs: reported_us } = received;
      // Of several events that name a version, the first takes it.
      const versions = (named[at] ?? []).filter(({ key }) => news.delete(key)).map(({ version }) => version);
      if (versions.length === 0 || event.backfill) return [];
      const notice = { report: reportOf(event, true), versions, cause, reported_us };
      return [[notice, takes([WEBHOOK_EVENT], happenedAtMs(received))]];
    });
    await queueNotices(store, sql, notices);
  });
}

/** A retraction, and a confirmation that undoes one, go only to the subscriptions that take retractions. */
export const fanOutReversals = (store: Store, notices: Notice[]): Promise<void> =>
  store.transact((sql) =>
    queueNotices(
      store,
      sql,
      notices.map((notice) => [notice, takes([RETRACTION_EVENT, notice.report.event], notice.reported_us / 1000)]),
    ),
  );
