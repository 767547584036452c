import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable, type DatabaseSettings, type Service } from '@assay/runtime';
import type { z } from 'zod';
import { connectDatabase, type Database } from './database.ts';
import { migrate, type Migration } from './migrate.ts';

/** Opens the service's own schema, waiting for PostgreSQL if need be, and brings it up to date. */
export async function openDatabase(
  service: Service,
  settings: z.infer<typeof DatabaseSettings>,
  migrations: Migration[],
): Promise<Database> {
  const schema = service.name.replaceAll('-', '_');
  const db = connectDatabase(settings.DATABASE_URL, schema, settings.DATABASE_POOL_SIZE);
  service.onStop(() => db.close());
  service.readyWhen('PostgreSQL', () => db.query('SELECT 1'));

  for (;;) {
    try {
      const applied = await migrate(db, schema, migrations);
      if (applied.length > 0) service.log.info({ migrations: applied }, 'migrated');
      return db;
    } catch (err) {
      if (!(err instanceof Unavailable)) throw err;
      service.log.warn({ err }, 'waiting for PostgreSQL');
      await sleep(1000);
    }
  }
}
