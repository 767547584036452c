import type { Received } from '@assay/bus';
import type { CompromiseEvent } from '@assay/contracts';
import { packageSubject } from '@assay/domain';
import { eventsOf, type Addressed, type Sql } from '@assay/event-store';
import type { Store } from '../store.ts';
import { changing } from '../view/changes.ts';
import { claimDecider, entryOf, idOf, toCommand, type History, type RecordEvent } from './decider.ts';
import { fromStored, type IncidentEvent } from './events.ts';
import { announceReversals, readReversible } from './reversals.ts';
import { spelledAsClaimed } from './spellings.ts';

/** A claim's history matters only from the first event that one of the commands repeats. */
async function load(sql: Sql, commands: Addressed<RecordEvent>[]): Promise<Map<string, History>> {
  const rows = await sql.query<{ stream: string; id: string; data: IncidentEvent }>(
    `SELECT e.* FROM (
       SELECT stream, min(version) AS version FROM unnest($1::text[]) AS key,
         LATERAL (SELECT stream, version FROM events WHERE id = key OFFSET 0) found GROUP BY stream) repeated,
       LATERAL (SELECT stream, version, id, data FROM events WHERE stream = repeated.stream AND version >= repeated.version OFFSET 0) e
     ORDER BY e.version`,
    [commands.map(({ command }) => command.key)],
  );
  const histories = new Map(rows.map(({ stream }) => [stream, [] as History[number][]]));
  for (const { stream, id, data } of rows) histories.get(stream)?.push(entryOf(id, data));
  return histories;
}

/** Records the events in order, in one transaction. Returns whether the outbox has something new. */
export const recordIncidents = (store: Store, received: Received<CompromiseEvent>[]): Promise<boolean> =>
  store.transact(async (sql) => {
    let announced = false;
    await changing(sql, async () => {
      const commands = (await spelledAsClaimed(sql, received)).map(toCommand);
      const reversible = await readReversible(sql, commands);
      const decisions = await store.executeAll(sql, claimDecider, commands, { load, idOf });
      const recorded = commands.flatMap(({ stream, command }, at) =>
        eventsOf(decisions[at] ?? { events: [] }).map((event) => ({
          stream,
          command: { ...command, event: { ...command.event, ...fromStored(event) } },
        })),
      );
      announced = await announceReversals(sql, reversible, recorded);
      return recorded.map(({ command: { event } }) => packageSubject(event.ecosystem, event.package));
    });
    return announced;
  });
