import { randomUUID } from 'node:crypto';
import type { Sql } from '@assay/event-store';

export class GivenUp extends Error {}

export interface Task {
  job: string;
  /** Two tasks of one name would do the same thing. */
  name: string;
  maxDeaths: number;
  /** Leaves out the deaths in other jobs. Those of the last hour count otherwise, or a schedule would go on killing. */
  afresh?: boolean;
}

/**
 * Gives up a task during which the process keeps dying. An attempt is written down before it starts and struck out
 * when it ends, in whichever way, so a stop or an outage costs none.
 */
export function attemptCounter(db: Sql) {
  /** Ended while the database was away. */
  const ended = new Set<string>();

  async function strikeEnded(): Promise<void> {
    for (const id of ended) {
      await db.query('DELETE FROM attempts WHERE id = $1', [id]);
      ended.delete(id);
    }
  }

  async function run<Result>({ job, name, maxDeaths, afresh }: Task, work: () => Promise<Result>): Promise<Result> {
    await strikeEnded();
    const deaths = await db.query(
      `SELECT FROM attempts WHERE task = $1 AND (job = $2 OR ($3 AND started_at > now() - interval '1 hour'))`,
      [name, job, !afresh],
    );
    if (deaths.length >= maxDeaths) throw new GivenUp(`ingest died ${deaths.length} times while working on it`);

    const id = randomUUID();
    try {
      await db.query('INSERT INTO attempts (id, job, task) VALUES ($1, $2, $3)', [id, job, name]);
      const result = await work();
      await db.query(`DELETE FROM attempts WHERE task = $1 OR started_at < now() - interval '7 days'`, [name]);
      return result;
    } finally {
      ended.add(id);
      await strikeEnded().catch(() => {});
    }
  }

  return { run, strikeEnded };
}
