import {
  ecosystemsAskedFor,
  INCIDENTS_PER_PAGE,
  type Incident,
  type IncidentPage,
  type IncidentQuery,
} from '@assay/api';
import { COMPROMISE_CONFIRMED } from '@assay/contracts';
import { describeSpan, packageSubject, reportOf, scopeOf } from '@assay/domain';
import type { Migration, Sql } from '@assay/event-store';
import { fromStored, type IncidentEvent } from './events.ts';

export const EVENTS_BY_TIME: Migration = { name: 'events by time', sql: 'CREATE INDEX ON events (time, position)' };

interface Row {
  position: number;
  id: string;
  time: Date;
  data: IncidentEvent;
}

function present({ id, time, data: event }: Row): Incident {
  const { versions, spans } = scopeOf(fromStored(event));
  return {
    id,
    ...reportOf(event, event.type === COMPROMISE_CONFIRMED),
    versions: [...new Set([...versions, ...spans.flatMap(({ exact }) => exact ?? [])])],
    ranges: spans.filter(({ exact }) => exact === undefined).map(describeSpan),
    backfill: event.backfill ?? false,
    compromised_at: event.compromised_at ? new Date(event.compromised_at).toISOString() : null,
    recorded_at: time.toISOString(),
  };
}

/** The condition on an event's claim, and its value. */
function claimFilter(query: IncidentQuery): [condition: string, value: unknown] {
  const [ecosystems, name] = [ecosystemsAskedFor(query), query.package];
  if (name === undefined)
    return [`split_part((SELECT subject FROM claims WHERE key = stream), ':', 1) = ANY($4)`, ecosystems];
  const subjects = ecosystems.map((id) => packageSubject(id, name));
  return ['stream = ANY(ARRAY(SELECT key FROM claims WHERE subject = ANY($4)))', subjects];
}

/** A page of the log itself, so it needs no projection. */
export async function listIncidents(sql: Sql, query: IncidentQuery): Promise<IncidentPage> {
  const [beforeMs, position = 0] = query.cursor?.split('-').map(Number) ?? [];
  const [condition, value] = claimFilter(query);
  const rows = await sql.query<Row>(
    `SELECT position, id, time, data FROM events WHERE time >= $1 AND (time, position) < ($2, $3) AND (${condition})
     ORDER BY time DESC, position DESC LIMIT ${INCIDENTS_PER_PAGE + 1}`,
    [query.since ?? '-infinity', beforeMs === undefined ? 'infinity' : new Date(beforeMs), position, value],
  );
  const last = rows.length > INCIDENTS_PER_PAGE ? rows[INCIDENTS_PER_PAGE - 1] : undefined;
  return {
    incidents: rows.slice(0, INCIDENTS_PER_PAGE).map(present),
    next_cursor: last ? `${last.time.getTime()}-${last.position}` : null,
  };
}

/** A claim's key ends in its `osv_id`. This reads every claim, so it is only for an id that no advisory has. */
export async function subjectsClaimedUnder(sql: Sql, id: string): Promise<string[]> {
  const rows = await sql.query<{ subject: string }>(
    'SELECT DISTINCT subject FROM claims WHERE claim IS NOT NULL AND lower(right(key, length($1))) = lower($1)',
    [`,${JSON.stringify(id)}]`],
  );
  return rows.map(({ subject }) => subject);
}
