import type { Sql } from '@assay/event-store';
import { gauge } from '@assay/runtime';
import type { Following } from './follow.ts';
import { SCHEDULED, wholeDueAt } from './schedule.ts';

export function watchProjects(db: Sql, following: Following, reconcileSeconds: number): void {
  const read = async (value: string, from: string, values: unknown[] = []) =>
    (await db.query<{ value: number }>(`SELECT (${value})::float8 AS value FROM ${from}`, values))[0]?.value ?? 0;
  const ageOf = (time: string) => `greatest(0, extract(epoch FROM now() - min(${time})))`;

  gauge('assay_projects', 'Projects that are stored', [], () => read('count(*)', 'schedule'));
  gauge(
    'assay_projects_lag_seconds',
    'How long a change in risk data may have waited to be applied to projects',
    [],
    async () =>
      Math.max(await read(ageOf('queued_at'), 'due JOIN schedule USING (project_id)'), following.silentSeconds()),
  );
  gauge(
    'assay_projects_overdue_seconds',
    'How long the longest-waiting evaluation of a whole project has been due',
    [],
    () => read(ageOf(wholeDueAt('$1')), SCHEDULED, [reconcileSeconds]),
  );
}
