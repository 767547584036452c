import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchProgram, findProgram, freePort } from '@assay/stack';
import { query } from './database.ts';
import { eventually } from './wait.ts';

const name = 'pgbouncer';
const PGBOUNCER = { name, needs: [name], debian: name, brew: name, conda: name, urlSetting: 'PATH' };
/** PgBouncer does not run as root. */
const NOBODY = 65_534;

export const hasPgBouncer = () => findProgram(PGBOUNCER).length > 0;

export async function obtainPgBouncer(say: (line: string) => void): Promise<void> {
  if (!hasPgBouncer())
    await fetchProgram(PGBOUNCER, say).catch(() => say('PgBouncer is not there, so the tests through it are skipped.'));
}

/** A PgBouncer with its default settings before the database at `databaseUrl`. */
export async function pgBouncer(databaseUrl: string, mode: 'session' | 'transaction') {
  const { hostname, port, username, password } = new URL(databaseUrl);
  const [dir, listenPort] = [mkdtempSync(join(tmpdir(), 'assay-pgbouncer-')), await freePort()];
  const settings = [
    ...['[databases]', `* = host=${hostname} port=${port || 5432}`, '[pgbouncer]', `pool_mode = ${mode}`],
    ...['listen_addr = 127.0.0.1', `listen_port = ${listenPort}`, 'unix_socket_dir ='],
    ...['auth_type = scram-sha-256', 'auth_file = users'],
  ];
  chmodSync(dir, 0o755);
  writeFileSync(join(dir, 'users'), `"${username}" "${decodeURIComponent(password)}"\n`, { mode: 0o644 });
  writeFileSync(join(dir, 'pgbouncer.ini'), `${settings.join('\n')}\n`, { mode: 0o644 });
  const [found] = findProgram(PGBOUNCER);
  const child = spawn(join(found?.dir ?? '', name), ['pgbouncer.ini'], {
    cwd: dir,
    env: found?.env,
    stdio: 'ignore',
    uid: process.getuid?.() === 0 ? NOBODY : undefined,
  });
  const exited = once(child, 'exit').finally(() => rmSync(dir, { recursive: true }));
  const stop = () => (child.kill('SIGQUIT'), exited);

  const url = Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${listenPort}` }).href;
  await eventually(() => query(url, 'SELECT 1'), 10_000).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { url, stop };
}
