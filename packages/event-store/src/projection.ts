import type { Sql } from './database.ts';
import type { Recorded, Typed } from './events.ts';

/** A table that is derived from the log, and can be dropped and built again. */
export interface Projection<Event extends Typed> {
  /** The name of the table. */
  name: string;
  /** A higher version than the table's rebuilds this projection alone. */
  version: number;
  createSql: string;
  /** The types of event that `apply` is given. */
  types: Event['type'][];
  /** Applies events in order: in the transaction that appends them, and again in a rebuild. */
  apply?(sql: Sql, events: Recorded<Event>[]): Promise<void>;
  /** Completes a rebuild from other tables. The projections that are listed before this one are complete by then. */
  afterReplay?(sql: Sql): Promise<void>;
}

export async function applyAll<Event extends Typed>(
  sql: Sql,
  projections: Projection<Event>[],
  events: Recorded<Event>[],
): Promise<void> {
  for (const projection of projections) {
    const own = events.filter(({ event }) => projection.types.includes(event.type));
    if (own.length > 0) await projection.apply?.(sql, own);
  }
}

/** Drops the tables and creates them empty. A table's comment holds its version. */
export async function recreate<Event extends Typed>(sql: Sql, projections: Projection<Event>[]): Promise<void> {
  for (const { name, version, createSql } of projections)
    await sql.query(`DROP TABLE IF EXISTS ${name}; ${createSql}; COMMENT ON TABLE ${name} IS 'version ${version}'`);
}

/**
 * The projections whose table is missing or has a lower version. A table without a comment has version 1. A higher
 * version is left alone, so that an old replica can restart in the middle of a rolling update.
 */
export async function outdated<Event extends Typed>(sql: Sql, projections: Projection<Event>[]) {
  const stored = await sql.query<{ name: string; version: number }>(
    `SELECT name, coalesce(substring(obj_description(to_regclass(name), 'pg_class') FROM '^version (\\d+)$')::int, 1) AS version
     FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NOT NULL`,
    [projections.map(({ name }) => name)],
  );
  const versions = new Map(stored.map(({ name, version }) => [name, version]));
  return projections.filter(({ name, version }) => (versions.get(name) ?? 0) < version);
}
