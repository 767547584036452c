// The hot path: evaluates the holdings that changes have queued, for many projects at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Sql } from '@assay/event-store';
import { IDLE, type Loop, type Service } from '@assay/runtime';
import { evaluate, holdingLocks, type Evaluating } from './evaluate.ts';
import { dueRows, holdingsIn, postpone } from './schedule.ts';

const POLL_MS = 250;
const MAX_PROJECTS = 200;
/** A batch ends with the project that takes it past this many holdings and findings. */
const MAX_WEIGHT = 10_000;
/** Checks share risk-query, the database and the broker. Beside many of them, a long queue is worked off at a set pace. */
const BUSY = { checksPerSecond: 500, projectsPerSecond: 115, maxProjects: 50 };

interface Taken {
  id: string;
  urgent: boolean;
  findings: number;
  /** The size of its terms, as so many findings. */
  terms: number;
}

/** A package that few projects hold does not wait for one that all hold. */
const take = (sql: Sql, limit: number) =>
  sql.query<Taken>(
    `SELECT p.id, d.urgent, (p.counts ->> 'findings')::int AS findings, octet_length(p.terms) / 500 AS terms
     FROM (SELECT project_id, bool_or(urgent) AS urgent, min(holders) AS holders, min(id) AS first FROM due GROUP BY project_id) d
       JOIN schedule s USING (project_id) JOIN projects p ON p.id = project_id
     WHERE s.retry_at <= now() ORDER BY d.urgent DESC, d.holders, d.first LIMIT $1 FOR UPDATE OF s SKIP LOCKED`,
    [limit],
  );

/** Malware goes first and by itself, since an advisory may concern a kernel with thousands of findings. */
async function nextBatch(sql: Sql, limit: number) {
  const taken = await take(sql, limit);
  const urgent = taken[0]?.urgent;
  const rows = await dueRows(
    sql,
    taken.map(({ id }) => id),
  );
  let weight = 0;
  return taken.flatMap(({ id, findings, terms }) => {
    const own = rows.filter((row) => row.project_id === id && row.urgent === urgent);
    if (own.length === 0 || weight > MAX_WEIGHT) return [];
    const holdings = holdingsIn(own);
    weight += holdings.length + terms + (urgent ? 0 : findings);
    return { id, holdings, due: own.map((row) => row.id) };
  });
}

export function evaluateDue(
  service: Service,
  db: Database,
  evaluating: Evaluating,
  checksPerSecond: () => number,
): Loop {
  let limit = MAX_PROJECTS;
  const loop: Loop = service.every(POLL_MS, 'evaluating changed packages', async () => {
    if ((await db.query('SELECT FROM due LIMIT 1', [])).length === 0) return IDLE;
    const [startedMs, isBusy] = [performance.now(), checksPerSecond() > BUSY.checksPerSecond];
    let batch: Awaited<ReturnType<typeof nextBatch>> = [];
    try {
      await holdingLocks(evaluating, async (sql) => {
        batch = await nextBatch(sql, isBusy ? Math.min(limit, BUSY.maxProjects) : limit);
        if (batch.length > 0)
          await evaluate(
            sql,
            evaluating,
            batch,
            batch.flatMap(({ due }) => due),
            'risk',
          );
      });
    } catch (error) {
      // Batches shrink until the project that is at fault, if there is one, fails alone.
      limit = Math.ceil(Math.min(limit, batch.length || limit) / 4);
      if (batch.length === 1 && batch[0]) await postpone(db, batch[0].id, error);
      throw error;
    }
    limit = Math.min(MAX_PROJECTS, limit * 4);
    if (isBusy && batch.length === BUSY.maxProjects)
      await sleep(Math.max(0, startedMs + (1000 * batch.length) / BUSY.projectsPerSecond - performance.now()));
    if (batch.length > 0) loop.wake();
  });
  return loop;
}
