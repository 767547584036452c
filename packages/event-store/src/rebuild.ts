import { Unavailable } from '@assay/runtime';
import { takeTurn, type Database, type Sql } from './database.ts';
import type { Recorded, StoredEvent, Typed } from './events.ts';
import { applyAll, outdated, recreate, type Projection } from './projection.ts';

const PAGE = 2000;
/** A page ends early after this much, since one event can be a megabyte. */
const PAGE_BYTES = 8 * 1024 * 1024;
const MAX_ATTEMPTS = 5;

export function rebuilder<Event extends Typed>(
  db: Database,
  all: Projection<Event>[],
  read: (stored: StoredEvent) => Recorded<Event>[],
) {
  /** Returns the number of events that it replayed. */
  async function replay(sql: Sql, projections: Projection<Event>[]): Promise<number> {
    if (projections.length === 0) return 0;
    // Writers wait here, so no event falls between the replay and the commit.
    await sql.query('LOCK events IN SHARE MODE');
    await recreate(sql, projections);
    let count = 0;
    for (let after = 0, limit = 16; ;) {
      const page = await sql.query<StoredEvent>(
        `SELECT position, stream, version, id, type, schema_version, time, data FROM (
           SELECT *, sum(octet_length(data::text)) OVER (ORDER BY position) - octet_length(data::text) AS bytes_before
           FROM (SELECT * FROM events WHERE position > $1 AND type = ANY($2) ORDER BY position LIMIT $3) next) sized
         WHERE bytes_before < ${PAGE_BYTES} ORDER BY position`,
        [after, projections.flatMap(({ types }) => types), limit],
      );
      if (page.length === 0) break;
      await applyAll(sql, projections, page.flatMap(read));
      count += page.length;
      // Every event up to the limit is measured, so the limit stays near what fits.
      limit = Math.min(PAGE, page.length * 2);
      after = page.at(-1)?.position ?? after;
    }
    for (const projection of projections) await projection.afterReplay?.(sql);
    return count;
  }

  /** Runs `work` in one transaction, one replica at a time. */
  async function exclusively(work: (sql: Sql) => Promise<number>): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await db.transaction(async (sql) => {
          const [own] = await sql.query<{ schema: string }>('SELECT current_schema() AS schema');
          await takeTurn(sql, `${own?.schema}.rebuild`);
          return work(sql);
        }, 'patient');
      } catch (error) {
        // Other transactions use the same tables, so this one may end in a deadlock or wait too long for a lock.
        if (!(error instanceof Unavailable) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  return {
    /** Rebuilds every projection, and then runs `andThen` in the same transaction. Returns the number of events. */
    rebuild: (andThen?: (sql: Sql) => Promise<void>) =>
      exclusively(async (sql) => {
        const count = await replay(sql, all);
        await andThen?.(sql);
        return count;
      }),
    /** Builds the projections that are missing or have a new version, and no others. */
    ensureProjections: () => exclusively(async (sql) => replay(sql, await outdated(sql, all))),
  };
}
