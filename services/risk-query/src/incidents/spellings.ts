// Pipelines are not careful about letter case. Feeds are, and their events are left as they are.
import type { Received } from '@assay/bus';
import type { CompromiseEvent } from '@assay/contracts';
import { claimKey, otherSpelling, packageSubject, type Catalog } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { CLAIM_STREAM, ownerOf } from './decider.ts';

type Events = Received<CompromiseEvent>[];

/** Follows each event whose package may be miscased by a copy under the other spelling. */
export const withOtherSpellings = (events: Events, catalog: Catalog): Events =>
  events.flatMap((received) => {
    const other = received.event.feed_record ? undefined : otherSpelling(received.event, catalog);
    if (other === undefined) return [received];
    return [
      received,
      { ...received, brokerId: `${received.brokerId}-case`, event: { ...received.event, package: other } },
    ];
  });

type Owner = Pick<CompromiseEvent, 'source' | 'osv_id'>;

const foldedKey = (subject: string, { source, osv_id }: Owner) =>
  JSON.stringify([subject, source.trim().toLowerCase(), osv_id?.trim().toLowerCase()]);

/** Gives each event the `source` and `osv_id` of an existing claim from which its own differ only in case or space. */
export async function spelledAsClaimed(sql: Sql, events: Events): Promise<Events> {
  const subjects = events.flatMap(({ event }) =>
    event.feed_record ? [] : packageSubject(event.ecosystem, event.package),
  );
  if (subjects.length === 0) return events;
  const claims = await sql.query<{ key: string; subject: string }>(
    `SELECT c.* FROM unnest($1::text[]) AS s, LATERAL (SELECT key, subject FROM claims WHERE subject = s OFFSET 0) c ORDER BY key`,
    [[...new Set(subjects)]],
  );
  const exact = new Set(claims.map(({ key }) => key));
  const owners = new Map<string, Owner>();
  for (const { key, subject } of claims) {
    const owner = ownerOf(key);
    owners.set(foldedKey(subject, owner), owner);
  }

  return events.map((received) => {
    const { event } = received;
    if (event.feed_record || exact.has(CLAIM_STREAM + claimKey(event))) return received;
    const key = foldedKey(packageSubject(event.ecosystem, event.package), event);
    const owner = owners.get(key) ?? { source: event.source, osv_id: event.osv_id };
    owners.set(key, owner);
    return { ...received, event: { ...event, ...owner } };
  });
}
