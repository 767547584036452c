import { MAX_HISTORY_ENTRIES, type HistoryEntry } from '@assay/api';
import type { Projection, Recorded, Sql } from '@assay/event-store';
import type { ProjectEvent } from '../project/events.ts';
import { some } from '../project/finding-events.ts';
import { labelOf } from '../project/identity.ts';
import { asLines, deletingFrom, inBatches } from './batches.ts';

function entriesOf(event: ProjectEvent): Omit<HistoryEntry, 'at'>[] {
  if (event.type === 'ExceptionsExpired')
    return event.exceptions.map((exception) => ({ type: 'exception_expired', exception }));
  if (event.type === 'InventoryUploaded') {
    const { commit, components, policy_changed } = event;
    const [added, removed] = [some(event.added.map(labelOf)), some(event.removed.map(({ label }) => label))];
    return [{ type: 'uploaded', commit, components, added, removed, policy_changed }];
  }
  if (event.type !== 'FindingsChanged') return [];
  const { cause, verdict, came, went, changed } = event;
  return came.count + went.count + changed.count > 0
    ? [{ type: 'findings_changed', cause, verdict, came, went, changed }]
    : [];
}

async function append(sql: Sql, events: Recorded<ProjectEvent>[]): Promise<void> {
  const rows = events.flatMap(({ stream, time, event }) =>
    entriesOf(event).map((entry, at) => ({ stream, step: at + 1, entry: { at: time.toISOString(), ...entry } })),
  );
  if (rows.length === 0) return;
  await sql.query(
    `WITH added AS (
       INSERT INTO history
       SELECT n.project_id, step + coalesce((SELECT max(number) FROM history WHERE project_id = n.project_id), 0), entry
       FROM unnest($1::uuid[], $2::int[], string_to_array($3, E'\\n')) AS n (project_id, step, entry) RETURNING project_id, number)
     DELETE FROM history WHERE ctid = ANY(ARRAY(
       SELECT old.ctid FROM added, LATERAL (
         SELECT ctid FROM history WHERE project_id = added.project_id AND number <= added.number - ${MAX_HISTORY_ENTRIES} OFFSET 0) old))`,
    [rows.map(({ stream }) => stream), rows.map(({ step }) => step), asLines(rows.map(({ entry }) => entry))],
  );
}

/** Each project's latest entries, numbered from 1. */
export const historyProjection: Projection<ProjectEvent> = {
  name: 'history',
  version: 1,
  createSql:
    'CREATE TABLE history (project_id uuid, number integer, entry text NOT NULL, PRIMARY KEY (project_id, number))',
  ...inBatches({
    InventoryUploaded: append,
    ExceptionsExpired: append,
    FindingsChanged: append,
    ...deletingFrom('history'),
  }),
};
