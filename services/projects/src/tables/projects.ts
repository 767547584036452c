import type { Projection } from '@assay/event-store';
import { NO_COUNTS, projectRank } from '../project/counts.ts';
import type { ProjectEvent } from '../project/events.ts';
import { NEW_PROJECT } from '../project/state.ts';
import { asLines, deletingFrom, inBatches } from './batches.ts';

export const projectsProjection: Projection<ProjectEvent> = {
  name: 'projects',
  version: 1,
  createSql: `
    CREATE TABLE projects (
      id uuid PRIMARY KEY, account_id text COLLATE "C" NOT NULL, name text COLLATE "C" NOT NULL,
      created_at timestamptz NOT NULL, uploaded_at timestamptz NOT NULL, terms text NOT NULL, counts json NOT NULL,
      rank text COLLATE "C" NOT NULL, commit text, expires_at timestamptz,
      removed bigint NOT NULL DEFAULT 0); -- How many holdings it has ever let go.
    CREATE INDEX ON projects (account_id)`,
  ...inBatches({
    async ProjectCreated(sql, events) {
      const empty = [JSON.stringify(NEW_PROJECT.terms), JSON.stringify(NO_COUNTS), projectRank(NO_COUNTS)];
      for (const { stream, time, event } of events)
        await sql.query('INSERT INTO projects VALUES ($1, $2, $3, $4, $4, $5, $6, $7)', [
          stream,
          event.account_id,
          event.name,
          time,
          ...empty,
        ]);
    },
    async InventoryUploaded(sql, events) {
      for (const { stream, time, event } of events)
        await sql.query(
          'UPDATE projects SET uploaded_at = $2, commit = $3, terms = coalesce($4, terms), expires_at = $5, removed = removed + $6 WHERE id = $1',
          [stream, time, event.commit, JSON.stringify(event.terms), event.expires_at, event.removed.length],
        );
    },
    async ExceptionsExpired(sql, events) {
      for (const { stream, event } of events)
        await sql.query('UPDATE projects SET expires_at = $2 WHERE id = $1', [stream, event.expires_at]);
    },
    FindingsChanged: (sql, events) =>
      sql.query(
        `UPDATE projects p SET counts = n.counts::json, rank = n.rank
         FROM unnest($1::uuid[], string_to_array($2, E'\\n'), $3::text[]) AS n (id, counts, rank) WHERE p.id = ANY($1) AND p.id = n.id`,
        [
          events.map(({ stream }) => stream),
          asLines(events.map(({ event }) => event.counts)),
          events.map(({ event }) => projectRank(event.counts)),
        ],
      ),
    ...deletingFrom('projects', 'id'),
  }),
};
