// A project's verdict and counts, alone and in the list.
import type { ProjectCounts, ProjectPage, ProjectSummary } from '@assay/api';
import type { Sql } from '@assay/event-store';
import type { Standing } from '../evaluation/follow.ts';
import { hasExpiry, IS_DUE, IS_OUTDATED, SCHEDULED } from '../evaluation/schedule.ts';
import { verdictOf } from '../project/counts.ts';

const BEHIND_NOTE =
  'A recent change in the data may not be applied to this project yet, so it cannot be cleared. Try again shortly.';

export interface SummaryRow {
  name: string;
  counts: ProjectCounts;
  commit: string | null;
  rank: string;
  created_at: Date;
  uploaded_at: Date;
  evaluated_at: Date;
  reconciled_at: Date;
  waiting: boolean;
}

/** In these, `$1` is the time. */
const IS_WAITING = `(${IS_DUE} OR ${IS_OUTDATED} OR ${hasExpiry('$1')})`;
export const SUMMARY = `name, counts, commit, rank, created_at, uploaded_at, evaluated_at, reconciled_at, ${IS_WAITING} AS waiting`;

export const isWaiting = async (sql: Sql, id: string) =>
  (await sql.query(`SELECT FROM ${SCHEDULED} WHERE p.id = $2 AND ${IS_WAITING}`, [new Date(), id])).length > 0;

export function summaryOf(row: SummaryRow, { current, starter, stale }: Standing): ProjectSummary {
  const [verdict, isBehind] = [verdictOf(row.counts), row.waiting || !current];
  return {
    name: row.name,
    verdict: verdict === 'allow' && isBehind ? 'unknown' : verdict,
    note: isBehind ? BEHIND_NOTE : undefined,
    counts: row.counts,
    commit: row.commit,
    created_at: row.created_at.toISOString(),
    uploaded_at: row.uploaded_at.toISOString(),
    evaluated_at: row.evaluated_at.toISOString(),
    reconciled_at: row.reconciled_at.toISOString(),
    stale: stale || undefined,
    dataset: starter ? 'starter' : undefined,
  };
}

interface Query {
  account_id: string;
  limit: number;
  cursor?: string;
}

export async function listProjects(
  sql: Sql,
  { account_id, limit, cursor = '-' }: Query,
  standing: Standing,
): Promise<ProjectPage> {
  const [, rank = '', name = ''] = /^(\d*)-(.*)$/.exec(cursor) ?? [];
  const rows = await sql.query<SummaryRow>(
    `SELECT ${SUMMARY} FROM ${SCHEDULED} WHERE account_id = $2 AND (rank, name) > ($3, $4) ORDER BY rank, name LIMIT $5`,
    [new Date(), account_id, rank, Buffer.from(name, 'base64url').toString().replaceAll('\0', ''), limit + 1],
  );
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    projects: rows.slice(0, limit).map((row) => summaryOf(row, standing)),
    next_cursor: last ? `${last.rank}-${Buffer.from(last.name).toString('base64url')}` : null,
  };
}
