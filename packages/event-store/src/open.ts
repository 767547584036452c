import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable, type DatabaseSettings, type Service } from '@assay/runtime';
import type { z } from 'zod';
import { connectDatabase, type Database } from './database.ts';
import { settingAtFault } from './faults.ts';
import { migrate, type Migration } from './migrate.ts';
import type { Limits } from './pool.ts';
import { assertOwnSessions, displacedSchema } from './schema.ts';

type Settings = z.infer<typeof DatabaseSettings>;

const limitsOf = (settings: Settings): Limits => ({
  poolSize: settings.DATABASE_POOL_SIZE,
  statementMs: Math.ceil(settings.DATABASE_TIMEOUT_SECONDS * 1000),
  lockMs: Math.ceil(settings.DATABASE_LOCK_TIMEOUT_SECONDS * 1000),
  bulkMs: Math.ceil(settings.DATABASE_BULK_TIMEOUT_SECONDS * 1000),
});

/** Opens the service's own schema, waiting for PostgreSQL if need be, and brings it up to date. */
export async function openDatabase(service: Service, settings: Settings, migrations: Migration[]): Promise<Database> {
  const { DATABASE_URL: url } = settings;
  const schema = service.name.replaceAll('-', '_');

  async function patiently<Result>(step: () => Promise<Result>): Promise<Result> {
    for (; ; await sleep(1000)) {
      try {
        return await step();
      } catch (err) {
        const fault = settingAtFault(err);
        if (fault) throw fault;
        if (!(err instanceof Unavailable)) throw err;
        service.log.warn({ err }, 'waiting for PostgreSQL');
      }
    }
  }

  const first = connectDatabase(url, schema, limitsOf(settings));
  const displaced = await patiently(async () => {
    await assertOwnSessions(first);
    return new URL(url).searchParams.has('options') ? displacedSchema(first, schema, migrations) : undefined;
  }).finally(() => first.close());
  if (displaced) service.log.warn({ schema: displaced }, 'using the schema in which an earlier version put the tables');

  const db = connectDatabase(url, schema, limitsOf(settings), displaced);
  service.onStop(() => db.close());
  service.readyWhen('PostgreSQL', () => db.query('SELECT 1'));
  const applied = await patiently(() => migrate(db, schema, migrations));
  if (applied.length > 0) service.log.info({ migrations: applied }, 'migrated');
  return db;
}
