import { hash } from 'node:crypto';
import type { Delivery } from '@assay/bus';
import { COMPROMISE_CONFIRMED, type CompromiseEvent } from '@assay/contracts';
import { applyToClaim, claimKey, packageSubject, type Claim } from '@assay/domain';
import { eventStore, type Database, type NewEvent, type Recorded, type Sql } from '@assay/event-store';
import { changing } from '../view/changes.ts';
import { PROJECTIONS } from '../migrations.ts';

/** A compromise event as it was received, with its subject as its type. Each claim is one stream of the log. */
type IncidentEvent = CompromiseEvent & { type: string };

interface ClaimRow {
  key: string;
  subject: string;
  version: number;
  /** Which feed record the claim stands for, so that digests cover incidents too. */
  feed: string | null;
  hash: number | null;
  claim: string | null;
}

const streamOf = (event: CompromiseEvent) => `claim:${claimKey(event)}`;

async function claimRows(sql: Sql, keys: string[]): Promise<Map<string, ClaimRow>> {
  const rows = await sql.query<ClaimRow>('SELECT * FROM claims WHERE key = ANY($1)', [keys]);
  return new Map(rows.map((row) => [row.key, row]));
}

async function project(sql: Sql, events: Recorded<IncidentEvent>[]): Promise<void> {
  const rows = await claimRows(
    sql,
    events.map(({ stream }) => stream),
  );
  for (const { stream: key, version, event, time } of events) {
    const before = rows.get(key);
    const confirmed = event.type === COMPROMISE_CONFIRMED;
    const claim = applyToClaim(
      before?.claim ? (JSON.parse(before.claim) as Claim) : undefined,
      confirmed,
      event,
      time.toISOString(),
    );
    // An operator's retraction of a feed's claim keeps the mark, or ingest would take it for a loss and repair it.
    const mark = event.feed_record ? (confirmed ? event.feed_record : undefined) : before;
    rows.set(key, {
      key,
      subject: packageSubject(event.ecosystem, event.package),
      version,
      feed: mark?.feed ?? null,
      hash: mark?.hash ?? null,
      claim: claim.statements.length > 0 ? JSON.stringify(claim) : null,
    });
  }
  const all = [...rows.values()];
  await sql.query(
    `INSERT INTO claims SELECT key, subject, version, feed, hash, nullif(claim, '-')
     FROM unnest($1::text[], $2::text[], $3::int[], $4::text[], $5::bigint[], string_to_array($6, E'\\n'))
       AS c (key, subject, version, feed, hash, claim)
     ON CONFLICT (key) DO UPDATE SET version = excluded.version, feed = excluded.feed, hash = excluded.hash, claim = excluded.claim`,
    [
      ...(['key', 'subject', 'version', 'feed', 'hash'] as const).map((name) => all.map((row) => row[name])),
      all.map(({ claim }) => claim ?? '-').join('\n'),
    ],
  );
}

export function incidentLog(db: Database) {
  const store = eventStore<IncidentEvent>(db, {
    projections: PROJECTIONS,
    project,
    afterReplay: (sql) => changing(sql, () => Promise.resolve(null)),
  });

  async function record(sql: Sql, deliveries: Delivery<CompromiseEvent>[]): Promise<string[]> {
    // Ids are the publishers' own. One that is used again for another package or version must not hide that one.
    const identified = deliveries.map(({ event, subject, brokerId }) => ({
      id: event.id
        ? hash('sha1', JSON.stringify([subject, event.id, claimKey(event), event.versions, event.ranges]), 'base64url')
        : brokerId,
      stream: streamOf(event),
      event: { ...event, type: subject },
    }));
    const logged = await sql.query<{ id: string }>('SELECT id FROM events WHERE id = ANY($1)', [
      identified.map(({ id }) => id),
    ]);
    const seen = new Set(logged.map(({ id }) => id));
    const rows = await claimRows(
      sql,
      identified.map(({ stream }) => stream),
    );
    const versions = new Map([...rows].map(([key, { version }]) => [key, version]));

    const events: NewEvent<IncidentEvent>[] = [];
    for (const entry of identified) {
      if (seen.has(entry.id)) continue;
      seen.add(entry.id);
      const version = (versions.get(entry.stream) ?? 0) + 1;
      versions.set(entry.stream, version);
      events.push({ ...entry, version });
    }
    await store.append(sql, events, new Date());
    return events.map(({ event }) => packageSubject(event.ecosystem, event.package));
  }

  return {
    ...store,
    record: (deliveries: Delivery<CompromiseEvent>[]) =>
      store.transact((sql) => changing(sql, () => record(sql, deliveries))),
  };
}
