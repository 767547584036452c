import { CVE_ID, type AdvisoryRecord } from '@assay/api';
import type { Span } from '@assay/contracts';
import { cvesOf, describeAdvisory, idsOf, isErratum, type StoredAdvisory, type StoredFacts } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { ALIAS_PREFIX } from '../advisories/tables.ts';
import type { View } from '../view/view.ts';

interface Row {
  facts: StoredFacts;
  detail: Omit<StoredAdvisory, 'facts' | 'affected'>;
  affected: { subject: string; spans: Span[] }[] | null;
}

/** The live records that have one of these ids, as their own or as an alias. NVD's come first. */
async function recordsOf(sql: Sql, ids: string[]): Promise<StoredAdvisory[]> {
  const rows = await sql.query<Row>(
    `SELECT facts::json, detail::json,
            (SELECT json_agg(json_build_object('subject', subject, 'spans', spans::json) ORDER BY subject)
             FROM affected WHERE key = r.key AND subject NOT LIKE '${ALIAS_PREFIX}%') AS affected
     FROM records r
     WHERE NOT is_reference AND key = ANY($1::text[] || ARRAY(SELECT key FROM affected WHERE subject = ANY($2)))
     ORDER BY key`,
    [ids.flatMap((id) => [id, `osv:${id}`]), ids.map((id) => ALIAS_PREFIX + id)],
  );
  return rows
    .filter(({ facts }) => !facts.rejected)
    .map(({ facts, detail, affected }) => ({ ...detail, facts, affected: affected ?? [] }));
}

/** Ids are in capitals, as `PYSEC-2024-1`, or only their prefix is, as `GHSA-jfh8-c2jp-5v3q`. */
const spellingsOf = (id: string) => [
  id,
  id.toUpperCase(),
  id.toLowerCase().replace(/^[^-]+/, (prefix) => prefix.toUpperCase()),
];

export async function findAdvisory(
  sql: Sql,
  typed: string,
  { references, dataset }: View,
): Promise<AdvisoryRecord | null> {
  const spellings = spellingsOf(typed);
  const direct = await recordsOf(sql, spellings);
  const ids = [
    ...new Set(direct.flatMap(({ facts }) => (isErratum(facts) ? [] : [...idsOf(facts), ...cvesOf(facts)]))),
  ];
  const named = direct.flatMap(({ facts }) => [...idsOf(facts), ...cvesOf(facts)]);
  const id = spellings.find((spelling) => named.includes(spelling));
  if (id === undefined) return null;

  // One record may have two CVEs. They stay two flaws, so from a CVE no other CVE is followed.
  const related = await recordsOf(
    sql,
    CVE_ID.test(id) ? ids.filter((other) => other === id || !CVE_ID.test(other)) : ids,
  );
  const records = [
    ...new Map([...direct, ...related].map((record) => [`${record.facts.source} ${record.facts.id}`, record])).values(),
  ];
  // The record that was asked for leads, but a distribution's copy of a CVE says less than the others.
  const place = ({ facts }: StoredAdvisory) =>
    facts.upstream && (facts.id !== id || CVE_ID.test(id)) ? 2 + Number(isErratum(facts)) : Number(facts.id !== id);
  records.sort((a, b) => place(a) - place(b));
  return { ...describeAdvisory(id, records, references), last_checked_at: dataset.lastUpdated };
}
