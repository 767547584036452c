// Evaluates whole projects, one at a time: for an expiry, for a change that concerns all, and to reconcile.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangeCause } from '@assay/api';
import type { Database, Sql } from '@assay/event-store';
import { IDLE, type Loop, type Service } from '@assay/runtime';
import { evaluate, holdingLocks, type Evaluating } from './evaluate.ts';
import { dueRows, hasExpiry, holdingsIn, IS_OUTDATED, postpone, SCHEDULED, wholeDueAt } from './schedule.ts';

const POLL_MS = 1000;
const MAX_REST_MS = 3000;

/** After a project, the loop rests for so many times as long as that took, so that checks keep their rate. */
const REST = { expired: 0, outdated: 1, routine: 9 };

interface Waiting {
  id: string;
  expired: boolean;
  outdated: boolean;
  rescored: boolean;
}

const WAITING = `SELECT p.id, ${hasExpiry('$1')} AS expired, ${IS_OUTDATED} AS outdated, s.reconciled_at < c.rescored_at AS rescored FROM ${SCHEDULED}`;

const causeOf = ({ expired, outdated, rescored }: Waiting): ChangeCause =>
  expired ? 'expiry' : outdated || rescored ? 'risk' : 'reconciliation';

async function evaluateWhole(sql: Sql, evaluating: Evaluating, project: Waiting): Promise<void> {
  const due = await dueRows(sql, [project.id]);
  await evaluate(
    sql,
    evaluating,
    [{ id: project.id }],
    due.map(({ id }) => id),
    causeOf(project),
  );
}

export function reconcile(service: Service, db: Database, evaluating: Evaluating, intervalSeconds: number): Loop {
  const loop: Loop = service.every(POLL_MS, 'evaluating whole projects', async (signal) => {
    const startedMs = performance.now();
    let next: Waiting | undefined;
    await holdingLocks(evaluating, async (sql) => {
      [next] = await sql.query<Waiting>(
        `${WAITING} WHERE s.retry_at <= now() AND (${hasExpiry('$1')} OR ${wholeDueAt('$2')} <= now())
         ORDER BY expired DESC, s.reconciled_at LIMIT 1 FOR UPDATE OF s SKIP LOCKED`,
        [new Date(), intervalSeconds],
      );
      if (next) await evaluateWhole(sql, evaluating, next);
    }).catch(async (error: unknown) => {
      if (next) await postpone(db, next.id, error);
      throw error;
    });
    if (!next) {
      // A change can be queued for a project in the moment that it is deleted.
      await db.query('DELETE FROM due WHERE NOT EXISTS (SELECT FROM schedule WHERE project_id = due.project_id)', []);
      return IDLE;
    }
    const rest = REST[next.expired ? 'expired' : next.outdated ? 'outdated' : 'routine'];
    await sleep(Math.min(MAX_REST_MS, rest * (performance.now() - startedMs)), undefined, { signal });
    loop.wake();
  });
  return loop;
}

/** Evaluates at once whatever one project is waiting for, so that a request gets it as of now. */
export const settle = (evaluating: Evaluating, id: string) =>
  holdingLocks(evaluating, async (sql) => {
    await sql.query('SELECT FROM schedule WHERE project_id = $1 FOR UPDATE', [id]);
    const [project] = await sql.query<Waiting>(`${WAITING} WHERE p.id = $2`, [new Date(), id]);
    if (project?.expired || project?.outdated) return evaluateWhole(sql, evaluating, project);
    const due = project ? await dueRows(sql, [id]) : [];
    if (due.length > 0)
      await evaluate(
        sql,
        evaluating,
        [{ id, holdings: holdingsIn(due) }],
        due.map((row) => row.id),
        'risk',
      );
  });
