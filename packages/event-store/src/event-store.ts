import { randomUUID } from 'node:crypto';
import { Unavailable } from '@assay/runtime';
import type { Database, Sql } from './database.ts';

interface Typed {
  type: string;
}

export interface NewEvent<Event> {
  stream: string;
  /** The event's place in its stream, from 1. Two writers cannot take the same one. */
  version: number;
  id?: string;
  event: Event;
}

export interface Recorded<Event> extends Required<NewEvent<Event>> {
  time: Date;
}

interface Aggregate<State, Event> {
  initial: State;
  evolve: (state: State, event: Event, time: Date) => State;
}

interface Definition<Event> {
  /** Each projection's name and the SQL that creates it. A rebuild drops them all. */
  projections: Record<string, string>;
  /** Applies events, in order, in the transaction that appends them and again on a rebuild. */
  project(sql: Sql, events: Recorded<Event>[]): Promise<void>;
  /** Completes a rebuild from whatever else the service keeps. */
  afterReplay?(sql: Sql): Promise<void>;
  /** What other systems should hear of an event. It is relayed by the outbox and never by a replay. */
  announce?(recorded: Recorded<Event>): { subject: string; payload: object } | undefined;
}

const REPLAY_PAGE = 2000;
const MAX_ATTEMPTS = 50;

const isVersionConflict = (error: unknown) =>
  (error as { constraint?: string }).constraint === 'events_stream_version_key';

export function eventStore<Event extends Typed>(db: Database, definition: Definition<Event>) {
  const COLUMNS = 'position, stream, version, id, time, data AS event';
  const tables = Object.keys(definition.projections);

  async function append(sql: Sql, events: NewEvent<Event>[], time: Date): Promise<void> {
    if (events.length === 0) return;
    const recorded = events.map((entry) => ({ ...entry, id: entry.id ?? randomUUID(), time }));
    // JSON.stringify writes no raw line break, so one can separate the events without any escaping.
    await sql.query(
      `INSERT INTO events (stream, version, id, type, data, time)
       SELECT stream, version, id, type, data::json, $6
       FROM unnest($1::text[], $2::int[], $3::text[], $4::text[], string_to_array($5, E'\\n')) AS e (stream, version, id, type, data)`,
      [
        recorded.map(({ stream }) => stream),
        recorded.map(({ version }) => version),
        recorded.map(({ id }) => id),
        recorded.map(({ event }) => event.type),
        recorded.map(({ event }) => JSON.stringify(event)).join('\n'),
        time,
      ],
    );
    await definition.project(sql, recorded);
    for (const { subject, payload } of recorded.flatMap((entry) => definition.announce?.(entry) ?? [])) {
      await sql.query('INSERT INTO outbox (subject, payload) VALUES ($1, $2)', [subject, JSON.stringify(payload)]);
    }
  }

  /** Runs `work` again, on fresh state, when another writer took one of its versions first. */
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

  /** Folds one stream, lets `decide` answer with events or a refusal, and appends them. Returns the new state. */
  function execute<State, Refusal extends { refused: string }>(
    aggregate: Aggregate<State, Event>,
    stream: string,
    decide: (state: State) => { events: Event[] } | Refusal,
    time = new Date(),
  ): Promise<{ state: State } | Refusal> {
    return transact(async (sql) => {
      const history = await sql.query<Recorded<Event>>(
        `SELECT ${COLUMNS} FROM events WHERE stream = $1 ORDER BY version`,
        [stream],
      );
      const state = history.reduce(
        (folded, past) => aggregate.evolve(folded, past.event, past.time),
        aggregate.initial,
      );
      const decision = decide(state);
      if ('refused' in decision) return decision;
      await append(
        sql,
        decision.events.map((event, at) => ({ stream, version: history.length + at + 1, event })),
        time,
      );
      return { state: decision.events.reduce((folded, event) => aggregate.evolve(folded, event, time), state) };
    });
  }

  async function replay(sql: Sql): Promise<number> {
    // Writers wait here, so no event falls between the replay and the commit.
    await sql.query(`LOCK events IN SHARE MODE; DROP TABLE IF EXISTS ${tables.join(', ')}`);
    await sql.query(Object.values(definition.projections).join(';\n'));
    let count = 0;
    for (let after = 0; ;) {
      const page = await sql.query<Recorded<Event> & { position: number }>(
        `SELECT ${COLUMNS} FROM events WHERE position > $1 ORDER BY position LIMIT ${REPLAY_PAGE}`,
        [after],
      );
      if (page.length === 0) break;
      await definition.project(sql, page);
      count += page.length;
      after = page.at(-1)?.position ?? after;
    }
    await definition.afterReplay?.(sql);
    return count;
  }

  async function rebuildIf(needed: (sql: Sql) => Promise<boolean>): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await db.transaction(async (sql) => {
          await sql.query(`SELECT pg_advisory_xact_lock(hashtext(current_schema() || '.rebuild'))`);
          return (await needed(sql)) ? replay(sql) : 0;
        }, 'patient');
      } catch (error) {
        // Running transactions take the same tables in other orders, so PostgreSQL may pick this one as a deadlock's victim.
        if (!(error instanceof Unavailable) || attempt === 5) throw error;
      }
    }
  }

  return {
    append,
    transact,
    execute,
    /** Drops the projections and replays the log in one transaction. Returns the number of events. */
    rebuild: () => rebuildIf(() => Promise.resolve(true)),
    /** Builds the projections on a first start, and whenever one of them has been dropped. */
    ensureProjections: () =>
      rebuildIf(
        async (sql) =>
          (await sql.query('SELECT FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NULL', [tables])).length >
          0,
      ),
  };
}
