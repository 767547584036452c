// One project with its findings, and its history.
import type { HistoryEntry, HistoryPage, Project } from '@assay/api';
import type { Sql } from '@assay/event-store';
import type { ProjectTerms } from '@assay/policy';
import type { Standing } from '../evaluation/follow.ts';
import { SCHEDULED } from '../evaluation/schedule.ts';
import type { Finding, Holding } from '../project/events.ts';
import { byLabel } from '../project/identity.ts';
import { SUMMARY, summaryOf, type SummaryRow } from './summary.ts';

/** Every finding of a package repeats its places, so it shows only as many as fit in this. */
const MAX_PLACES_CHARS = 2048;

const NOT_FOUND = { refused: 'not_found' as const };

interface Page {
  limit: number;
  cursor?: string;
}

function placesOf({ locations }: Holding) {
  let chars = 0;
  const shown = locations
    .map(({ ref: _ref, ...location }) => location)
    .filter((each, at) => (chars += JSON.stringify(each).length) <= MAX_PLACES_CHARS || at === 0);
  return { locations: shown, location_count: locations.length };
}

export async function readProject(
  sql: Sql,
  id: string,
  { limit, cursor = '0' }: Page,
  standing: Standing,
): Promise<Project | typeof NOT_FOUND> {
  const [[row], findingRows, unjudged] = await Promise.all([
    sql.query<SummaryRow & { terms: string }>(`SELECT ${SUMMARY}, terms FROM ${SCHEDULED} WHERE p.id = $2`, [
      new Date(),
      id,
    ]),
    sql.query<{ finding: string }>(
      'SELECT finding FROM findings WHERE project_id = $1 ORDER BY rank, holding, id LIMIT $2 OFFSET $3',
      [id, limit, Number(cursor)],
    ),
    sql.query<{ holding: string; unjudged: string }>(
      'SELECT holding, unjudged FROM holdings WHERE project_id = $1 AND until IS NULL AND unjudged IS NOT NULL',
      [id],
    ),
  ]);
  if (!row) return NOT_FOUND;
  const findings = findingRows.map(({ finding }) => JSON.parse(finding) as Finding);
  const holdings = await sql.query<{ id: string; holding: string }>(
    'SELECT id, holding FROM holdings WHERE project_id = $1 AND until IS NULL AND id = ANY($2)',
    [id, [...new Set(findings.map(({ holding }) => holding))]],
  );
  const places = new Map(holdings.map((each) => [each.id, placesOf(JSON.parse(each.holding) as Holding)]));
  const { policy, files } = JSON.parse(row.terms) as ProjectTerms;
  const next = Number(cursor) + limit;

  return {
    ...summaryOf(row, standing),
    policy,
    files: files.map(({ path, format }) => ({ path, format })),
    findings: findings.map(({ holding, ...finding }) => ({
      ...finding,
      locations: [],
      location_count: 0,
      ...places.get(holding),
    })),
    not_judged: unjudged
      .map((each) => ({ holding: JSON.parse(each.holding) as Holding, reason: JSON.parse(each.unjudged) as string }))
      .sort((a, b) => byLabel(a.holding, b.holding))
      .slice(Number(cursor), next)
      .map(({ holding, reason }) => {
        const { name, version } = holding.component;
        return { purl: holding.purl, name, version, reason, ...placesOf(holding) };
      }),
    next_cursor: next < Math.max(row.counts.findings, row.counts.unknown) ? String(next) : null,
  };
}

export async function readHistory(
  sql: Sql,
  id: string,
  { limit, cursor }: Page,
): Promise<HistoryPage | typeof NOT_FOUND> {
  type Row = { number: number; entry: string };
  const [[oldest], rows] = await Promise.all([
    sql.query<Row>('SELECT number, entry FROM history WHERE project_id = $1 ORDER BY number LIMIT 1', [id]),
    sql.query<Row>(
      'SELECT number, entry FROM history WHERE project_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3',
      [id, cursor ?? 2 ** 31 - 1, limit],
    ),
  ]);
  if (!oldest) return NOT_FOUND;
  const entryOf = ({ entry }: Row) => JSON.parse(entry) as HistoryEntry;
  const last = rows.at(-1)?.number ?? 0;
  return {
    history: rows.map(entryOf),
    complete_since: oldest.number > 1 ? entryOf(oldest).at : null,
    next_cursor: last > oldest.number ? String(last) : null,
  };
}
