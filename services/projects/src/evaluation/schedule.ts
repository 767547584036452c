// What is waiting to be evaluated, in SQL. `p` is a row of projects, `s` of schedule, and `c` the cursor.
import type { Sql } from '@assay/event-store';
import { Unavailable } from '@assay/runtime';

export const SCHEDULED = 'projects p JOIN schedule s ON s.project_id = p.id CROSS JOIN risk_cursor c';

/** Anything in it may have changed. */
export const IS_OUTDATED = 's.reconciled_at < c.outdated_at';

/** By this process's clock, which is the one that judges exceptions. */
export const hasExpiry = (now: string) => `coalesce(p.expires_at <= ${now}, false)`;

export const IS_DUE = 'EXISTS (SELECT FROM due WHERE project_id = p.id)';

/** Since when a project has been waiting to be evaluated whole. It lies in the future for one that is not. */
export const wholeDueAt = (intervalSeconds: string) => `least(
  p.expires_at, s.reconciled_at + make_interval(secs => ${intervalSeconds}),
  CASE WHEN ${IS_OUTDATED} THEN c.outdated_at END, CASE WHEN s.reconciled_at < c.rescored_at THEN c.rescored_at END)`;

export interface Due {
  id: number;
  project_id: string;
  holdings: string[];
  urgent: boolean;
}

export const dueRows = (sql: Sql, projectIds: string[]) =>
  sql.query<Due>('SELECT id, project_id, holdings, urgent FROM due WHERE project_id = ANY($1)', [projectIds]);

export const holdingsIn = (rows: Due[]) => [...new Set(rows.flatMap(({ holdings }) => holdings))];

/** So that a project which cannot be evaluated holds up no other. */
export const postpone = (sql: Sql, projectId: string, error: unknown) =>
  sql.query('UPDATE schedule SET retry_at = now() + make_interval(secs => $2) WHERE project_id = $1', [
    projectId,
    error instanceof Unavailable ? 2 : 30,
  ]);
