// Reads projects' states from the projections. Folding a stream would read every upload that it ever had.
import type { Sql } from '@assay/event-store';
import type { ProjectTerms } from '@assay/policy';
import type { Held } from '../project/counts.ts';
import type { Finding, Holding } from '../project/events.ts';
import type { ProjectState } from '../project/state.ts';

/** A project, with some of its holdings or (undefined) all. */
export interface Scope {
  id: string;
  holdings?: string[];
}

type ProjectRow = Omit<ProjectState, 'terms' | 'expires_at' | 'holdings'> & {
  id: string;
  terms: string;
  expires_at: Date | null;
};

/** The rows of `table` that the scopes name. `column` has the holding's id. */
function rowsIn<Row>(
  sql: Sql,
  scopes: Scope[],
  select: string,
  column: string,
): Promise<(Row & { project_id: string })[]> {
  const pairs = scopes.flatMap(({ id, holdings = [] }) => holdings.map((holding) => [id, holding]));
  return sql.query(
    `SELECT found.* FROM unnest($1::uuid[]) AS p, LATERAL (${select} project_id = p OFFSET 0) found
     UNION ALL
     SELECT found.* FROM unnest($2::uuid[], $3::text[]) AS n (p, h), LATERAL (${select} project_id = p AND ${column} = h OFFSET 0) found`,
    [
      scopes.flatMap(({ id, holdings }) => (holdings ? [] : id)),
      pairs.map(([id]) => id),
      pairs.map(([, holding]) => holding),
    ],
  );
}

export async function loadStates(sql: Sql, scopes: Scope[]): Promise<Map<string, ProjectState>> {
  const [projects, holdings, findings] = await Promise.all([
    sql.query<ProjectRow>(
      'SELECT id, account_id, name, commit, terms, expires_at, counts FROM projects WHERE id = ANY($1)',
      [scopes.map(({ id }) => id)],
    ),
    rowsIn<{ holding: string; unjudged: string | null }>(
      sql,
      scopes,
      'SELECT project_id, holding, unjudged FROM holdings WHERE until IS NULL AND',
      'id',
    ),
    rowsIn<{ finding: string }>(sql, scopes, 'SELECT project_id, finding FROM findings WHERE', 'holding'),
  ]);
  const states = new Map(
    projects.map(({ id, terms, expires_at, ...row }) => [
      id,
      {
        ...row,
        terms: JSON.parse(terms) as ProjectTerms,
        expires_at: expires_at?.toISOString() ?? null,
        holdings: new Map<string, Held>(),
      },
    ]),
  );
  for (const row of holdings) {
    const holding = JSON.parse(row.holding) as Holding;
    const unjudged = JSON.parse(row.unjudged ?? 'null') as string | null;
    states.get(row.project_id)?.holdings.set(holding.id, { holding, unjudged, findings: [] });
  }
  for (const row of findings) {
    const finding = JSON.parse(row.finding) as Finding;
    states.get(row.project_id)?.holdings.get(finding.holding)?.findings.push(finding);
  }
  return states;
}
