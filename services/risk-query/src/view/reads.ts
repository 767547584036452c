import type { Facts, Reference, Span } from '@assay/contracts';
import type { Claim, StoredFacts, SubjectRecords } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { ALIAS_PREFIX } from '../advisories/tables.ts';
import { ownerOf } from '../incidents/decider.ts';
import { borrowVectors } from './vectors.ts';

/** Which subjects have advisories and which have incidents, among the given ones or (null) among all. */
export async function subjectsWithRecords(sql: Sql, subjects: string[] | null) {
  const scoped = (table: string, condition: string) =>
    subjects
      ? `SELECT string_agg(s, E'\\n') FROM unnest($1::text[]) s, LATERAL (SELECT FROM ${table} WHERE subject = s AND ${condition} LIMIT 1) found`
      : `SELECT string_agg(subject, E'\\n') FROM (SELECT DISTINCT subject FROM ${table} WHERE ${condition}) found`;
  const [row] = await sql.query<{ advisories: string | null; incidents: string | null }>(
    `SELECT (${scoped('affected', `subject NOT LIKE '${ALIAS_PREFIX}%'`)}) AS advisories, (${scoped('claims', 'claim IS NOT NULL')}) AS incidents`,
    subjects ? [subjects] : undefined,
  );
  return { advisories: row?.advisories?.split('\n') ?? [], incidents: row?.incidents?.split('\n') ?? [] };
}

/** Reference records by key, a page at a time, because a day's EPSS scores are many megabytes. */
export async function* references(
  sql: Sql,
  keys: string[] | null,
): AsyncIterable<[key: string, Reference | undefined]> {
  const wanted =
    keys ?? (await sql.query<{ key: string }>('SELECT key FROM records WHERE is_reference')).map(({ key }) => key);
  for (let at = 0; at < wanted.length; at += 50) {
    const page = wanted.slice(at, at + 50);
    const rows = await sql.query<{ key: string; detail: string }>(
      'SELECT key, detail FROM records WHERE key = ANY($1)',
      [page],
    );
    for (const key of page) {
      const detail = rows.find((row) => row.key === key)?.detail;
      yield [key, detail === undefined ? undefined : (JSON.parse(detail) as Reference)];
    }
  }
}

interface Stored extends SubjectRecords {
  /** Their size in the database, apart from summaries and references. */
  bytes: number;
  /** The size of the summaries and references that were kept. */
  textBytes: number;
}

const textLength = ({ summary = '', references = [] }: StoredFacts) =>
  references.reduce((sum, { length }) => sum + length, summary.length);

const withoutText = ({ summary: _summary, references: _references, ...facts }: StoredFacts): StoredFacts => facts;

/** The records of each subject. Only the `explained` subjects keep their summaries and references. */
export async function storedFor(sql: Sql, subjects: string[], explained: Set<string>): Promise<Map<string, Stored>> {
  const rows = await sql.query<{
    subject: string;
    facts: string | null;
    spans: string;
    nvd: string | null;
    claim_key: string | null;
  }>(
    `SELECT a.subject, r.facts, a.spans,
            CASE WHEN r.key <> ALL(r.cves) THEN (SELECT string_agg(facts, ',') FROM records WHERE key = ANY(r.cves)) END AS nvd,
            NULL AS claim_key
     FROM affected a, LATERAL (SELECT key, facts, cves FROM records WHERE key = a.key OFFSET 0) r WHERE a.subject = ANY($1)
     UNION ALL SELECT subject, NULL, claim, NULL, key FROM claims WHERE subject = ANY($1) AND claim IS NOT NULL`,
    [subjects],
  );
  const found = new Map<string, Stored>();
  for (const { subject, facts, spans, nvd, claim_key } of rows) {
    const stored = found.get(subject) ?? { entries: [], claims: [], nvd: [], bytes: 0, textBytes: 0 };
    found.set(subject, stored);
    const kept = (whole: StoredFacts) => {
      stored.bytes -= textLength(whole);
      if (!explained.has(subject)) return withoutText(whole);
      stored.textBytes += textLength(whole);
      return whole;
    };
    stored.bytes += spans.length + (facts?.length ?? 0) + (nvd?.length ?? 0);
    if (facts === null)
      stored.claims.push({ ...(JSON.parse(spans) as Claim), record: ownerOf(claim_key ?? '').osv_id });
    else stored.entries.push({ facts: kept(JSON.parse(facts) as StoredFacts), spans: JSON.parse(spans) as Span[] });
    if (nvd) stored.nvd.push(...(JSON.parse(`[${nvd}]`) as StoredFacts[]).map(kept));
  }
  await borrowVectors(sql, found);
  return found;
}

export interface CveRow {
  facts: Facts;
  detail: { description: string; published: string | null };
  subjects: string[];
}

/** NVD's record of a CVE first, if there is one, then the records that name it as an alias. */
export const recordsOfCve = (sql: Sql, cve: string) =>
  sql.query<CveRow>(
    `SELECT facts::json, detail::json, ARRAY(SELECT subject FROM affected WHERE key = r.key AND subject NOT LIKE '${ALIAS_PREFIX}%') AS subjects
     FROM records r WHERE key = ANY($1::text || ARRAY(SELECT key FROM affected WHERE subject = '${ALIAS_PREFIX}' || $1)) ORDER BY key`,
    [cve],
  );

export async function countCves(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM (SELECT DISTINCT unnest(cves) COLLATE "C" FROM records) cves',
  );
  return row?.count ?? 0;
}
