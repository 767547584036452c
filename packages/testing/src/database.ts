import { randomUUID } from 'node:crypto';
import { createContext, providePostgres } from '@assay/stack';
import pg from 'pg';
import { scratchDir } from './paths.ts';

export async function query<Row>(url: string, text: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows as Row[];
}

/** An empty database: a new one on the server at DATABASE_URL if that is set, else on a server of its own. */
export async function testDatabase(): Promise<{ url: string; stop: () => Promise<unknown> }> {
  const server = process.env.DATABASE_URL;
  if (!server) {
    const context = createContext(scratchDir(), process.env, () => {});
    return { url: await providePostgres(context, randomUUID()), stop: () => context.close() };
  }
  const name = `assay_test_${randomUUID().replaceAll('-', '')}`;
  await query(server, `CREATE DATABASE ${name}`);
  return {
    url: Object.assign(new URL(server), { pathname: name }).href,
    stop: () => query(server, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}
