import type { Job, JobRequest } from '@assay/contracts';
import type { Sql } from '@assay/event-store';

/** Joins an equal job that has not started. A scheduled sync joins a running one too. */
export async function submitJob(sql: Sql, request: JobRequest): Promise<{ id: string }> {
  const [job] = await sql.query<{ id: string }>(
    `WITH waiting AS (SELECT id FROM jobs WHERE request = $1 AND (state = 'queued' OR (state = 'running' AND $2)) LIMIT 1),
          added AS (INSERT INTO jobs (request) SELECT $1 WHERE NOT EXISTS (TABLE waiting) RETURNING id)
     TABLE waiting UNION ALL TABLE added`,
    [JSON.stringify(request), request.kind === 'sync' && request.scheduled],
  );
  return job as { id: string };
}

/** The oldest unfinished job. One that is `running` here was left by a replica that died. */
export async function nextJob(sql: Sql) {
  const [job] = await sql.query<{ id: string; request: JobRequest }>(
    `SELECT id, request FROM jobs WHERE state <> 'done' ORDER BY created_at LIMIT 1`,
  );
  return job;
}

export async function readJob(sql: Sql, id: string): Promise<Job | undefined> {
  return (await sql.query<Job>('SELECT id, state, progress, feeds, error FROM jobs WHERE id = $1', [id]))[0];
}

export async function saveProgress(sql: Sql, id: string, progress: Job['progress']): Promise<void> {
  await sql.query(`UPDATE jobs SET state = 'running', progress = $2 WHERE id = $1 AND state <> 'done'`, [
    id,
    JSON.stringify(progress),
  ]);
}

/** How the feeds stood when a job first started. */
export interface Baseline {
  feeds: string[];
  /** Some data was loaded that checks can be answered from. */
  loaded: boolean;
}

/** Stores `now` unless an earlier attempt has stored its own, and returns the one that holds. */
export async function keepBaseline(sql: Sql, id: string, now: Baseline): Promise<Baseline> {
  const [job] = await sql.query<{ baseline: Baseline }>(
    'UPDATE jobs SET baseline = coalesce(baseline, $2) WHERE id = $1 RETURNING baseline',
    [id, JSON.stringify(now)],
  );
  return job?.baseline ?? now;
}

export async function finishJob(sql: Sql, id: string, { feeds, error }: Pick<Job, 'feeds' | 'error'>): Promise<void> {
  await sql.query(`UPDATE jobs SET state = 'done', feeds = $2, error = $3 WHERE id = $1`, [
    id,
    JSON.stringify(feeds),
    error,
  ]);
  await sql.query(`DELETE FROM jobs WHERE state = 'done' AND created_at < now() - interval '1 day'`);
}
