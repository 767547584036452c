// Reads risk-query's changes in order, and queues the holdings that each concerns.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseEvent, type Bus } from '@assay/bus';
import { CONSUMERS, RiskChanged, riskQuery, type RiskChanges } from '@assay/contracts';
import { keysOfChange } from '@assay/domain';
import type { Database, Sql } from '@assay/event-store';
import { coalesce, type Service } from '@assay/runtime';
import { hashKey } from '../project/identity.ts';

/** `risk.changed` makes it sooner. */
const POLL_MS = 1000;
/** How long a request waits to learn of the latest changes. */
const PATIENCE_MS = 2000;

/** What an answer says about the data behind it. `current` is false when a change may be missing. */
export type Standing = Pick<RiskChanges, 'starter' | 'stale'> & { current: boolean };

const NOT_CURRENT: Standing = { current: false, starter: false, stale: false };

async function queue(sql: Sql, subjects: string[], urgent: boolean): Promise<void> {
  if (subjects.length === 0) return;
  await sql.query(
    `INSERT INTO due (project_id, holdings, urgent, holders)
     SELECT project_id, array_agg(id), $2, min(holders) FROM (
       SELECT project_id, id, count(*) OVER (PARTITION BY key) AS holders FROM unnest($1::bigint[]) AS key,
         LATERAL (SELECT project_id, id, until FROM holdings WHERE keys @> ARRAY[key] OFFSET 0) found WHERE until IS NULL) held
     GROUP BY project_id`,
    [[...new Set(subjects.flatMap(keysOfChange))].map(hashKey), urgent],
  );
}

/** Returns false when another replica or an upload has moved the cursor meanwhile. */
async function apply(
  sql: Sql,
  after: number,
  { generation, coverage, subjects, references }: RiskChanges,
): Promise<boolean> {
  const moved = await sql.query(
    `UPDATE risk_cursor SET generation = $2, coverage = $3,
       outdated_at = CASE WHEN $4 OR coverage <> $3 THEN clock_timestamp() ELSE outdated_at END,
       rescored_at = CASE WHEN $5 THEN clock_timestamp() ELSE rescored_at END
     WHERE generation = $1 RETURNING 1`,
    [after, generation, coverage, subjects === null, references],
  );
  if (moved.length === 0) return false;
  await queue(sql, subjects?.incidents ?? [], true);
  await queue(sql, subjects?.advisories ?? [], false);
  return true;
}

/**
 * An upload's holdings are not in the index until it commits, so a change that came after its answers may have passed
 * them by. Its last step moves the cursor back to those answers. The row's lock orders that step with `apply`.
 */
export const rewindTo = (sql: Sql, generation: number) =>
  sql.query('UPDATE risk_cursor SET generation = least(generation, $1)', [generation]);

export function followRisk(service: Service, bus: Bus, db: Database, onQueued: () => void) {
  let currentAtMs = performance.now();
  let checksPerSecond = 0;

  async function readAll(): Promise<Standing> {
    for (;;) {
      const startedMs = performance.now();
      const [{ generation: after } = { generation: -1 }] = await db.query<{ generation: number }>(
        'SELECT generation FROM risk_cursor',
        [],
      );
      const changes = await bus.request(riskQuery.changes, { after });
      checksPerSecond = changes.checks_per_second;
      if (changes.generation !== after) {
        if (!(await db.transaction((sql) => apply(sql, after, changes)))) continue;
        onQueued();
      }
      if (changes.more) continue;
      currentAtMs = startedMs;
      return { current: !changes.behind, starter: changes.starter, stale: changes.stale };
    }
  }

  const follow = coalesce<void, Standing>(
    { name: 'follow changes', concurrency: 1, maxGroup: 1000 },
    async (waiting) => {
      const standing = await readAll();
      return waiting.map(() => standing);
    },
  );
  const loop = service.every(POLL_MS, 'following changes in risk data', () => follow());
  bus.consume(CONSUMERS.riskChanges, {
    parse: (json) => parseEvent(RiskChanged, json),
    apply: () => Promise.resolve(loop.wake()),
  });

  return {
    wake: loop.wake,
    /** Queues all that has changed until now. It never throws: without risk-query, the standing is not current. */
    catchUp: () => Promise.race([follow().catch(() => NOT_CURRENT), sleep(PATIENCE_MS, NOT_CURRENT, { ref: false })]),
    checksPerSecond: () => checksPerSecond,
    silentSeconds: () => (performance.now() - currentAtMs) / 1000,
  };
}

export type Following = ReturnType<typeof followRisk>;
