import type { Projection } from '@assay/event-store';
import { findingRank } from '../project/counts.ts';
import type { ProjectEvent } from '../project/events.ts';
import { asLines, deletingFrom, inBatches } from './batches.ts';

/** The findings that stand now. */
export const findingsProjection: Projection<ProjectEvent> = {
  name: 'findings',
  version: 1,
  createSql: `
    CREATE TABLE findings (
      project_id uuid, holding text COLLATE "C", id text COLLATE "C", rank integer NOT NULL, finding text NOT NULL,
      PRIMARY KEY (project_id, holding, id))`,
  ...inBatches({
    async FindingsChanged(sql, events) {
      const dropped = events.flatMap(({ stream, event }) => event.dropped.map((finding) => ({ stream, finding })));
      const stored = events.flatMap(({ stream, event }) => event.stored.map((finding) => ({ stream, finding })));
      const keysOf = (rows: typeof dropped) => [
        rows.map(({ stream }) => stream),
        rows.map(({ finding }) => finding.holding),
        rows.map(({ finding }) => finding.id),
      ];
      if (dropped.length > 0)
        await sql.query(
          `DELETE FROM findings WHERE ctid = ANY(ARRAY(
             SELECT found.ctid FROM unnest($1::uuid[], $2::text[], $3::text[]) AS n (project_id, holding, id),
               LATERAL (SELECT ctid FROM findings WHERE project_id = n.project_id AND holding = n.holding AND id = n.id OFFSET 0) found))`,
          keysOf(dropped),
        );
      if (stored.length > 0)
        await sql.query(
          `INSERT INTO findings SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::int[], string_to_array($5, E'\\n'))
           ON CONFLICT (project_id, holding, id) DO UPDATE SET rank = excluded.rank, finding = excluded.finding`,
          [
            ...keysOf(stored),
            stored.map(({ finding }) => findingRank(finding)),
            asLines(stored.map(({ finding }) => finding)),
          ],
        );
    },
    ...deletingFrom('findings'),
  }),
};
