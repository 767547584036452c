import { ADVISORY_ID, MAX_FINDING_REFERENCES } from '@assay/api';
import type { AdvisoriesChanged } from '@assay/contracts';
import { cvesOf, summarise, type StoredFacts } from '@assay/domain';
import type { Database, Sql } from '@assay/event-store';
import { changing, REFERENCE_PREFIX } from '../view/changes.ts';
import { lentCve } from '../view/vectors.ts';
import { ALIAS_PREFIX, ROW_FORMAT } from './tables.ts';

type Change = AdvisoriesChanged['records'][number];

/** JSON has no raw line break, so one can separate values with no escaping at either end. */
const lines = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join('\n');

/** Returns the subjects that these records affected, and those whose OSV records borrow a vector from them. */
async function remove(sql: Sql, keys: string[]): Promise<string[]> {
  const rows = await sql.query<{ subject: string }>(
    `WITH gone AS (DELETE FROM records WHERE key = ANY($1) RETURNING key, is_reference),
          unlinked AS (DELETE FROM affected WHERE key = ANY($1) RETURNING subject)
     SELECT subject FROM unlinked
     UNION SELECT '${REFERENCE_PREFIX}' || key FROM gone WHERE is_reference
     UNION SELECT b.subject FROM unnest($2::text[]) AS cve,
       LATERAL (SELECT key FROM affected WHERE subject = '${ALIAS_PREFIX}' || cve OFFSET 0) a,
       LATERAL (SELECT subject FROM affected WHERE key = a.key OFFSET 0) b`,
    [keys, keys.map(lentCve)],
  );
  return rows.map(({ subject }) => subject);
}

const KEV_KEY = 'kev';

/** The subjects of the CVEs that this change adds to KEV or takes from it. */
async function movedByKev(sql: Sql, change: Change | undefined): Promise<string[]> {
  if (!change) return [];
  const rows = await sql.query<{ subject: string }>(
    `WITH old AS (SELECT json_array_elements_text(detail::json -> 'cves') FROM records WHERE key = '${KEV_KEY}'),
          new AS (SELECT unnest($1::text[])),
          moved (cve) AS ((TABLE old EXCEPT TABLE new) UNION (TABLE new EXCEPT TABLE old))
     SELECT DISTINCT subject FROM moved,
       LATERAL (SELECT cve AS key UNION ALL SELECT key FROM affected WHERE subject = '${ALIAS_PREFIX}' || cve) record,
       LATERAL (SELECT subject FROM affected WHERE key = record.key OFFSET 0) named`,
    [change.body?.kind === 'kev' ? change.body.cves : []],
  );
  return rows.map(({ subject }) => subject);
}

async function insert(sql: Sql, changes: Change[]): Promise<string[]> {
  const records = [];
  const affected: { subject: string; key: string; spans: unknown }[] = [];
  for (const { key, feed, hash, body } of changes) {
    if (body?.kind === 'advisory') {
      const { description, details, references, published, malicious } = body;
      // Checks read `facts` alone, so it gets the little of the text that a finding shows.
      const facts: StoredFacts = {
        ...body.facts,
        summary: summarise(description),
        references: references?.slice(0, MAX_FINDING_REFERENCES),
      };
      const cves = facts.rejected ? [] : cvesOf(facts);
      records.push({
        key,
        feed,
        hash,
        cves,
        facts,
        detail: { description, details, references, published, malicious },
      });
      for (const entry of body.affected) affected.push({ ...entry, key });
      for (const id of new Set([...cves, ...(facts.aliases ?? [])]))
        if (id !== key && ADVISORY_ID.test(id)) affected.push({ subject: ALIAS_PREFIX + id, key, spans: [] });
    } else if (body) records.push({ key, feed, hash, cves: [], facts: null, detail: body });
  }
  await sql.query(
    `WITH linked AS (
       INSERT INTO affected (subject, key, spans) SELECT * FROM unnest($7::text[], $8::text[], string_to_array($9, E'\\n')))
     INSERT INTO records (key, feed, hash, is_reference, cves, facts, detail, format)
     SELECT key, feed, hash, facts = 'null', string_to_array(cves, ' '), nullif(facts, 'null'), detail, ${ROW_FORMAT}
     FROM unnest($1::text[], $2::text[], $3::bigint[], $4::text[], string_to_array($5, E'\\n'), string_to_array($6, E'\\n'))
       AS r (key, feed, hash, cves, facts, detail)`,
    [
      records.map(({ key }) => key),
      records.map(({ feed }) => feed),
      records.map(({ hash }) => hash),
      records.map(({ cves }) => cves.join(' ')),
      lines(records.map(({ facts }) => facts)),
      lines(records.map(({ detail }) => detail)),
      affected.map(({ subject }) => subject),
      affected.map(({ key }) => key),
      lines(affected.map(({ spans }) => spans)),
    ],
  );
  const references = records.filter(({ facts }) => !facts).map(({ key }) => REFERENCE_PREFIX + key);
  return [...affected.map(({ subject }) => subject), ...references];
}

export function applyAdvisories(db: Database, { id, records }: AdvisoriesChanged): Promise<void> {
  const latest = [...new Map(records.map((record) => [record.key, record])).values()];
  return db.transaction((sql) =>
    changing(sql, async () => {
      const fresh = await sql.query('INSERT INTO applied_events (id) VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1', [
        id,
      ]);
      if (fresh.length === 0) return [];
      const touched = [
        ...(await movedByKev(
          sql,
          latest.find(({ key }) => key === KEV_KEY),
        )),
        ...(await remove(
          sql,
          latest.map(({ key }) => key),
        )),
        ...(await insert(sql, latest)),
      ];
      return touched.filter((subject) => !subject.startsWith(ALIAS_PREFIX));
    }),
  );
}
