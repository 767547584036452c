import type { Received } from '@assay/bus';
import type { CompromiseEvent } from '@assay/contracts';
import { packageSubject } from '@assay/domain';
import { eventsOf, type Addressed, type Sql } from '@assay/event-store';
import type { Store } from '../store.ts';
import { changing } from '../view/changes.ts';
import { claimDecider, toCommand, type RecordEvent } from './decider.ts';

/** Of a claim's ids, only those of the commands at hand matter to the decider. */
async function load(sql: Sql, commands: Addressed<RecordEvent>[]) {
  const rows = await sql.query<{ stream: string; ids: string[] }>(
    'SELECT stream, array_agg(id) AS ids FROM events WHERE id = ANY($1) GROUP BY stream',
    [commands.map(({ command }) => command.id)],
  );
  return new Map(rows.map(({ stream, ids }) => [stream, new Set(ids)]));
}

export const recordIncidents = (store: Store, received: Received<CompromiseEvent>[]): Promise<void> =>
  store.transact((sql) =>
    changing(sql, async () =>
      (await store.executeAll(sql, claimDecider, received.map(toCommand), { load }))
        .flatMap(eventsOf)
        .map((event) => packageSubject(event.ecosystem, event.package)),
    ),
  );
