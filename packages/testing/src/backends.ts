import pg from 'pg';
import { query } from './database.ts';

function freeze(pids: number[]): () => void {
  const signal = (kind: NodeJS.Signals) => pids.forEach((pid) => process.kill(pid, kind));
  signal('SIGSTOP');
  return () => signal('SIGCONT');
}

/** Freezes the PostgreSQL backends of a service that are outside a transaction, and returns the function that thaws them. */
export async function freezeBackends(url: string, schema: string): Promise<() => void> {
  const found = await query<{ pid: number }>(
    url,
    `SELECT pid FROM pg_stat_activity WHERE application_name = $1 AND state = 'idle'`,
    [`assay-${schema}`],
  );
  if (found.length === 0) throw new Error(`${schema} has no idle connection`);
  return freeze(found.map(({ pid }) => pid));
}

/** Freezes a backend that holds the locks of `statement`, and returns the function that thaws and ends it. */
export async function freezeHolding(url: string, statement: string, values?: unknown[]): Promise<() => Promise<void>> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  await client.query('BEGIN');
  await client.query(statement, values);
  const thaw = freeze(rows.map(({ pid }) => pid));
  return () => {
    thaw();
    return client.end();
  };
}
