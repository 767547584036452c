import { MAX_PAST_COMPONENTS } from '@assay/api';
import type { Projection, Recorded, Sql } from '@assay/event-store';
import type { EventOfType, ProjectEvent } from '../project/events.ts';
import { keysOf } from '../project/identity.ts';
import { asLines, deletingFrom, inBatches } from './batches.ts';

async function storeInventory(
  sql: Sql,
  { stream, time, event }: Recorded<EventOfType<'InventoryUploaded'>>,
): Promise<void> {
  if (event.removed.length > 0) {
    await sql.query(
      'UPDATE holdings SET until = $2, unjudged = NULL WHERE project_id = $1 AND id = ANY($3) AND until IS NULL',
      [stream, time, event.removed.map(({ id }) => id)],
    );
    await sql.query(
      `DELETE FROM holdings WHERE project_id = $1 AND until < (
         SELECT until FROM holdings WHERE project_id = $1 AND until IS NOT NULL ORDER BY until DESC OFFSET ${MAX_PAST_COMPONENTS - 1} LIMIT 1)`,
      [stream],
    );
  }
  const stored = [...event.added, ...event.moved];
  if (stored.length === 0) return;
  await sql.query(
    `INSERT INTO holdings (project_id, since, id, keys, holding)
     SELECT $1, $2, id, keys::bigint[], holding FROM unnest($3::text[], $4::text[], string_to_array($5, E'\\n')) AS n (id, keys, holding)
     ON CONFLICT (project_id, id) WHERE until IS NULL DO UPDATE SET keys = excluded.keys, holding = excluded.holding`,
    [stream, time, stored.map(({ id }) => id), stored.map((holding) => `{${keysOf(holding).join()}}`), asLines(stored)],
  );
}

/** What each project holds, and what it once held. `keys` is the index from a package to its projects. */
export const holdingsProjection: Projection<ProjectEvent> = {
  name: 'holdings',
  version: 1,
  createSql: `
    CREATE TABLE holdings (
      project_id uuid NOT NULL, since timestamptz NOT NULL, until timestamptz, id text COLLATE "C" NOT NULL,
      keys bigint[] NOT NULL, holding text NOT NULL, unjudged text);
    CREATE UNIQUE INDEX ON holdings (project_id, id) WHERE until IS NULL;
    CREATE INDEX ON holdings (project_id, until);
    -- With a list of pending entries, every look-up would read that list.
    CREATE INDEX ON holdings USING gin (keys) WITH (fastupdate = off)`,
  ...inBatches({
    async InventoryUploaded(sql, events) {
      for (const recorded of events) await storeInventory(sql, recorded);
    },
    async FindingsChanged(sql, events) {
      const rows = events.flatMap(({ stream, event }) => event.unjudged.map((each) => ({ stream, ...each })));
      if (rows.length === 0) return;
      await sql.query(
        // Every row exists. As an upsert it goes by the index, whatever the table's statistics say.
        `INSERT INTO holdings (project_id, id, unjudged, since, keys, holding)
         SELECT project_id, id, nullif(reason, 'null'), now(), '{}', '' FROM unnest($1::uuid[], $2::text[], string_to_array($3, E'\\n')) AS n (project_id, id, reason)
         ON CONFLICT (project_id, id) WHERE until IS NULL DO UPDATE SET unjudged = excluded.unjudged`,
        [
          rows.map(({ stream }) => stream),
          rows.map(({ holding }) => holding),
          asLines(rows.map(({ reason }) => reason)),
        ],
      );
    },
    ...deletingFrom('holdings'),
  }),
};
