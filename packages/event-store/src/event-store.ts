import { randomUUID } from 'node:crypto';
import { Unavailable } from '@assay/runtime';
import type { Database, Sql } from './database.ts';
import { eventsOf, type Decider, type Decision } from './decider.ts';
import { eventCodec, type EventOf, type EventSchemas, type Recorded, type StoredEvent, type Upcast } from './events.ts';
import { announce, type Announcement } from './outbox.ts';
import { applyAll, type Projection } from './projection.ts';
import { rebuilder } from './rebuild.ts';

interface Definition<Schemas extends EventSchemas> {
  events: Schemas;
  upcasts?: { [Type in keyof Schemas & string]?: Upcast[] };
  projections: Projection<EventOf<Schemas>>[];
  /** What other systems should hear of an event. The outbox relays it once, and a replay does not. */
  announce?(recorded: Recorded<EventOf<Schemas>>): Announcement | undefined;
}

/** A command and the stream that it is for. */
export interface Addressed<Command> {
  stream: string;
  command: Command;
}

interface Options<State, Command> {
  time?: Date;
  /** The id of the first event that a command causes. It is random otherwise. */
  idOf?: (state: State, command: Command) => string;
  /** Reads the streams' states from a projection, where folding their events would cost too much. */
  load?: (sql: Sql, commands: Addressed<Command>[]) => Promise<Map<string, State>>;
}

const MAX_ATTEMPTS = 50;

const isVersionConflict = (error: unknown) =>
  (error as { constraint?: string }).constraint === 'events_stream_version_key';

async function lastVersions(sql: Sql, streams: string[]): Promise<Map<string, number>> {
  const rows = await sql.query<{ stream: string; version: number }>(
    `SELECT name AS stream, version FROM unnest($1::text[]) AS name,
       LATERAL (SELECT version FROM events WHERE stream = name ORDER BY version DESC LIMIT 1) AS last`,
    [streams],
  );
  return new Map(rows.map(({ stream, version }) => [stream, version]));
}

export function eventStore<Schemas extends EventSchemas>(db: Database, definition: Definition<Schemas>) {
  type Event = EventOf<Schemas>;
  const codec = eventCodec(definition.events, definition.upcasts);

  async function append(sql: Sql, recorded: Recorded<Event>[], time: Date): Promise<void> {
    if (recorded.length === 0) return;
    // JSON.stringify writes no raw line break, so one can separate the events without any escaping.
    await sql.query(
      `INSERT INTO events (stream, version, id, type, schema_version, data, time)
       SELECT stream, version, id, type, schema_version, data::json, $7
       FROM unnest($1::text[], $2::int[], $3::text[], $4::text[], $5::int[], string_to_array($6, E'\\n'))
         AS e (stream, version, id, type, schema_version, data)`,
      [
        recorded.map(({ stream }) => stream),
        recorded.map(({ version }) => version),
        recorded.map(({ id }) => id),
        recorded.map(({ event }) => event.type),
        recorded.map(({ event }) => codec.currentVersion(event.type)),
        recorded.map(({ event }) => JSON.stringify(event)).join('\n'),
        time,
      ],
    );
    await applyAll(sql, definition.projections, recorded);
    await announce(
      sql,
      recorded.flatMap((entry) => definition.announce?.(entry) ?? []),
    );
  }

  async function fold<State>(sql: Sql, decider: Decider<State, never, Event, unknown>, streams: string[]) {
    const history = await sql.query<StoredEvent>('SELECT * FROM events WHERE stream = ANY($1) ORDER BY version', [
      streams,
    ]);
    const states = new Map<string, State>();
    for (const past of history.flatMap(codec.read))
      states.set(past.stream, decider.evolve(states.get(past.stream) ?? decider.initial, past.event, past));
    return states;
  }

  /** Decides the commands in order, each on the state that the earlier ones left, and appends their events. */
  async function executeAll<State, Command, Own extends Event, Refusal>(
    sql: Sql,
    decider: Decider<State, Command, Own, Refusal>,
    commands: Addressed<Command>[],
    { time = new Date(), load, idOf }: Options<State, Command> = {},
  ): Promise<Decision<Own, Refusal>[]> {
    if (commands.length === 0) return [];
    const streams = [...new Set(commands.map(({ stream }) => stream))];
    // Versions are read before states. A writer that gets in between takes the next version, and `transact` retries.
    const versions = await lastVersions(sql, streams);
    const states = await (load ? load(sql, commands) : fold(sql, decider, streams));

    const recorded: Recorded<Event>[] = [];
    const decisions = commands.map(({ stream, command }) => {
      const state = states.get(stream) ?? decider.initial;
      const decision = decider.decide(state, command);
      for (const [at, event] of eventsOf(decision).entries()) {
        const version = (versions.get(stream) ?? 0) + 1;
        const entry = { stream, version, id: (at === 0 && idOf?.(state, command)) || randomUUID(), time, event };
        versions.set(stream, version);
        states.set(stream, decider.evolve(states.get(stream) ?? decider.initial, event, entry));
        recorded.push(entry);
      }
      return decision;
    });
    await append(sql, recorded, time);
    return decisions;
  }

  /** A transaction for `executeAll`. It runs again, on fresh state, when another writer took one of its versions. */
  async function transact<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      try {
        return await db.transaction(work);
      } catch (error) {
        if (!isVersionConflict(error)) throw error;
      }
    }
    throw new Unavailable('Too many changes at once. Try again shortly.');
  }

  /** One command, in a transaction of its own. */
  async function execute<State, Command, Own extends Event, Refusal>(
    decider: Decider<State, Command, Own, Refusal>,
    stream: string,
    command: Command,
    time = new Date(),
  ) {
    const [decision] = await transact((sql) => executeAll(sql, decider, [{ stream, command }], { time }));
    return decision as Decision<Own, Refusal>;
  }

  return { execute, executeAll, transact, ...rebuilder(db, definition.projections, codec.read) };
}
