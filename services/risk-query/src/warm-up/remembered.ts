// The checks that a new replica repeats to fill its caches: for each package or product, the last one that had to read
// it from the database. They name only what has public data, belong to no account, and can be lost without harm.
import type { CheckTuple } from '@assay/contracts';
import type { Migration, Sql } from '@assay/event-store';

const MAX_CHECKS = 50_000;
/** An index cannot take a very long key. */
const MAX_TARGET_CHARS = 500;
/** A purl's `repository_url`, `download_url` or `vcs_url` can hold a password. */
const HAS_ADDRESS = /_url=/i;

export const REMEMBERED_CHECKS: Migration = {
  name: 'remembered checks',
  sql: `CREATE TABLE remembered_checks (target text COLLATE "C" PRIMARY KEY, tuple text NOT NULL, at timestamptz NOT NULL)`,
};

export function rememberedChecks(sql: Sql) {
  let unsaved = new Map<string, string>();

  return {
    add: (target: string, [name, version, scope]: CheckTuple): void => {
      if (unsaved.size < MAX_CHECKS && target.length <= MAX_TARGET_CHARS && !HAS_ADDRESS.test(name))
        unsaved.set(target, JSON.stringify([name, version, scope, false]));
    },

    save: async (): Promise<void> => {
      if (unsaved.size === 0) return;
      const saving = unsaved;
      unsaved = new Map();
      // In order, so that two replicas cannot deadlock.
      await sql.query(
        `INSERT INTO remembered_checks SELECT target, tuple, now() FROM unnest($1::text[], $2::text[]) AS c (target, tuple)
         ORDER BY 1 ON CONFLICT (target) DO UPDATE SET tuple = excluded.tuple, at = excluded.at`,
        [[...saving.keys()], [...saving.values()]],
      );
    },

    prune: () =>
      sql.query(
        `DELETE FROM remembered_checks WHERE target IN (SELECT target FROM remembered_checks ORDER BY at DESC OFFSET $1)`,
        [MAX_CHECKS],
      ),

    /** Oldest first: after a cache is emptied, what is asked most often is read again soonest. */
    load: async (): Promise<CheckTuple[]> => {
      const rows = await sql.query<{ tuple: string }>('SELECT tuple FROM remembered_checks ORDER BY at');
      return rows.map(({ tuple }) => JSON.parse(tuple) as CheckTuple);
    },
  };
}
