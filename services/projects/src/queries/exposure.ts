// Which of an account's projects hold a package, or ever did.
import { CVE_ID, MAX_PAST_COMPONENTS, type Exposure, type ExposureQuery } from '@assay/api';
import type { Bus } from '@assay/bus';
import { riskQuery } from '@assay/contracts';
import { keysOfAffected, planAll, readSought, type Match } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { pacer } from '@assay/runtime';
import { ask } from '../evaluation/ask.ts';
import type { Holding } from '../project/events.ts';
import { hashKey, labelOf } from '../project/identity.ts';

/** The account's holdings under any of the keys, past ones too. */
const UNDER_KEYS = `
  SELECT DISTINCT h.id, h.project_id, h.since, h.until, h.place, p.name FROM unnest($2::bigint[]) AS key,
    LATERAL (SELECT ctid AS place, id, project_id, since, until FROM holdings WHERE keys @> ARRAY[key] OFFSET 0) h
    JOIN projects p ON p.id = h.project_id AND p.account_id = $1`;

const UNKNOWN_TYPE = 'Assay does not know this type of package URL. Check its spelling.';

interface Search {
  keys: string[];
  /** Whether each holding is what is sought. */
  among: (holdings: Holding[]) => Match[] | Promise<Match[]>;
}

/** Past holdings were never evaluated against a later advisory, so each version is checked now. */
async function byAdvisory(bus: Pick<Bus, 'request'>, id: string): Promise<Search | undefined> {
  const record = await bus.request(riskQuery.advisory, { id });
  const subjects = record ? record.affected.flatMap(keysOfAffected) : await bus.request(riskQuery.claimedUnder, { id });
  if (subjects.length === 0) return undefined;
  // One advisory may have two CVEs, and they stay two flaws.
  const others = [...(record?.aliases ?? []), ...(record?.cve_ids ?? [])].filter(
    (other) => !(CVE_ID.test(id.toUpperCase()) && CVE_ID.test(other)),
  );
  const ids = new Set([id, ...others].map((each) => each.toLowerCase()));

  async function among(holdings: Holding[]) {
    const plans = holdings.map(({ component }) => planAll(component));
    const answers = await ask(bus, plans, { pace: pacer(), explained: false });
    return plans.map((plan): Match => {
      const { result, records } = answers.of(plan);
      const has = (found: string[] = []) => found.some((each) => ids.has(each.toLowerCase()));
      if (has(result?.cve_ids) || has(result?.advisory_ids) || has(records)) return 'yes';
      return !result?.supported || has(result.unconfirmed_cve_ids) ? 'maybe' : 'no';
    });
  }
  return { keys: subjects.map((subject) => subject.toLowerCase()), among };
}

async function completeSince(sql: Sql, accountId: string): Promise<string | null> {
  const [row] = await sql.query<{ since: Date | null }>(
    `SELECT max((SELECT min(until) FROM holdings WHERE project_id = p.id)) AS since
     FROM projects p WHERE account_id = $1 AND removed > ${MAX_PAST_COMPONENTS}`,
    [accountId],
  );
  return row?.since?.toISOString() ?? null;
}

async function noteOnUnjudged(sql: Sql, accountId: string): Promise<string | undefined> {
  const [{ count } = { count: 0 }] = await sql.query<{ count: number }>(
    `SELECT count(*) FROM projects WHERE account_id = $1 AND (counts ->> 'unknown')::int > 0`,
    [accountId],
  );
  if (count === 0) return undefined;
  return `${count === 1 ? '1 project has' : `${count} projects have`} components that cannot be judged, and those may be affected too. Ask by purl to find one.`;
}

export async function findExposure(sql: Sql, bus: Pick<Bus, 'request'>, query: ExposureQuery & { account_id: string }) {
  const { account_id, purl = '', advisory, limit, cursor = '0' } = query;
  const sought = advisory === undefined ? readSought(purl) : undefined;
  if (sought && 'problem' in sought) return { refused: 'bad_purl' as const, reason: sought.problem };
  const search: Search | undefined = sought
    ? { keys: sought.keys, among: (holdings) => holdings.map(({ component }) => sought.finds(component)) }
    : await byAdvisory(bus, advisory ?? '');
  if (!search) return { refused: 'unknown_advisory' as const };

  // Many projects hold the same few versions, so those are matched first, and their projects listed afterwards.
  const under = [account_id, [...new Set(search.keys)].map(hashKey)];
  const distinct = await sql.query<{ holding: string }>(
    `SELECT (SELECT holding FROM holdings WHERE ctid = one.place) FROM (SELECT DISTINCT ON (id) place FROM (${UNDER_KEYS}) held) one`,
    under,
  );
  const holdings = distinct.map(({ holding }) => JSON.parse(holding) as Holding);
  const matches = await search.among(holdings);
  const found = new Map(
    holdings.flatMap((holding, at) =>
      matches[at] === 'no' ? [] : [[holding.id, { purl: labelOf(holding), match: matches[at] }]],
    ),
  );
  const [rows, complete_since, note] = await Promise.all([
    sql.query<{ id: string; name: string; since: Date; until: Date | null }>(
      `SELECT id, name, since, until FROM (${UNDER_KEYS}) held WHERE id = ANY($3) ORDER BY until DESC, name, id LIMIT $4 OFFSET $5`,
      [...under, [...found.keys()], limit + 1, cursor],
    ),
    completeSince(sql, account_id),
    sought ? undefined : noteOnUnjudged(sql, account_id),
  ]);
  return {
    projects: rows.slice(0, limit).map(({ id, name, since, until }) => ({
      project: name,
      purl: found.get(id)?.purl ?? '',
      since: since.toISOString(),
      until: until?.toISOString() ?? null,
      uncertain: found.get(id)?.match === 'maybe' || undefined,
    })),
    note: sought && !sought.isKnownType && rows.length === 0 ? UNKNOWN_TYPE : note,
    complete_since,
    next_cursor: rows.length > limit ? String(Number(cursor) + limit) : null,
  } satisfies Exposure;
}
