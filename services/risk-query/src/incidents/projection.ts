import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED } from '@assay/contracts';
import { applyToClaim, isEmptyClaim, packageSubject, type Claim } from '@assay/domain';
import type { Projection, Recorded, Sql } from '@assay/event-store';
import { changing } from '../view/changes.ts';
import { fromStored, type IncidentEvent } from './events.ts';

interface ClaimRow {
  key: string;
  subject: string;
  version: number;
  /** Which feed record the claim stands for, so that digests cover incidents too. */
  feed: string | null;
  hash: number | null;
  claim: Claim | null;
}

async function apply(sql: Sql, events: Recorded<IncidentEvent>[]): Promise<void> {
  const stored = await sql.query<Omit<ClaimRow, 'claim'> & { claim: string | null }>(
    'SELECT c.* FROM unnest($1::text[]) AS wanted, LATERAL (SELECT * FROM claims WHERE key = wanted OFFSET 0) c',
    [[...new Set(events.map(({ stream }) => stream))]],
  );
  const rows = new Map(
    stored.map((row): [string, ClaimRow] => [
      row.key,
      { ...row, claim: JSON.parse(row.claim ?? 'null') as Claim | null },
    ]),
  );
  for (const { stream: key, version, event, time } of events) {
    const before = rows.get(key);
    const confirmed = event.type === COMPROMISE_CONFIRMED;
    const claim = applyToClaim(before?.claim ?? undefined, confirmed, fromStored(event), time.toISOString());
    // When an operator retracts a feed's claim, its feed and hash stay. Otherwise ingest would send the record again.
    const mark = event.feed_record ? (confirmed ? event.feed_record : undefined) : before;
    rows.set(key, {
      key,
      subject: packageSubject(event.ecosystem, event.package),
      version,
      feed: mark?.feed ?? null,
      hash: mark?.hash ?? null,
      claim: isEmptyClaim(claim) ? null : claim,
    });
  }
  const all = [...rows.values()];
  await sql.query(
    `INSERT INTO claims SELECT key, subject, version, feed, hash, nullif(claim, 'null')
     FROM unnest($1::text[], $2::text[], $3::int[], $4::text[], $5::bigint[], string_to_array($6, E'\\n'))
       AS c (key, subject, version, feed, hash, claim)
     ON CONFLICT (key) DO UPDATE SET version = excluded.version, feed = excluded.feed, hash = excluded.hash, claim = excluded.claim`,
    [
      ...(['key', 'subject', 'version', 'feed', 'hash'] as const).map((name) => all.map((row) => row[name])),
      all.map(({ claim }) => JSON.stringify(claim)).join('\n'),
    ],
  );
}

export const claimsProjection: Projection<IncidentEvent> = {
  name: 'claims',
  version: 2,
  createSql: `
    CREATE TABLE claims (
      key text COLLATE "C" PRIMARY KEY,
      subject text COLLATE "C" NOT NULL,
      version integer NOT NULL,
      feed text COLLATE "C",
      hash bigint,
      claim text
    );
    CREATE INDEX ON claims (subject)`,
  types: [COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED],
  apply,
  afterReplay: (sql) => changing(sql, () => Promise.resolve(null)),
};
