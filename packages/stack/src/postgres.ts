import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import type { Context } from './context.ts';
import { startContainer } from './docker.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { isRoot, obtain, POSTGRES, type Found } from './programs.ts';

const USER = 'assay';
const TUNING = [
  'max_connections=200',
  'shared_buffers=256MB',
  'max_wal_size=4GB',
  'work_mem=16MB',
  'random_page_cost=1.1',
];

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (!isRoot()) return undefined;
  const [, uid = 65_534, gid = 65_534] = /^postgres:[^:]*:(\d+):(\d+)/m.exec(readFileSync('/etc/passwd', 'utf8')) ?? [];
  return { uid: Number(uid), gid: Number(gid) };
}

/** The other user may not be allowed to walk to these paths, under /root for one. An open descriptor leads straight there. */
function reachable(paths: string[]) {
  const user = unprivilegedUser();
  if (!user) return { paths, fds: [], options: {} };
  for (const path of paths) chownSync(path, user.uid, user.gid);
  const fds = paths.map((path) => openSync(path, 'r'));
  return {
    paths: process.platform === 'linux' ? paths.map((_, at) => `/proc/self/fd/${3 + at}`) : paths,
    fds,
    options: { ...user, cwd: '/' },
  };
}

async function initialize({ dir, env }: Found, dataDir: string, password: string): Promise<void> {
  // It is made beside its place and moved there whole, so that an interrupted first start leaves nothing half done.
  const [draft, passwordFile] = [`${dataDir}.new`, `${dataDir}.password`];
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  writeFileSync(passwordFile, password, { mode: 0o600 });
  const { paths, fds, options } = reachable([draft, passwordFile]);
  try {
    const args = [
      '-D',
      `${paths[0]}`,
      `--pwfile=${paths[1]}`,
      '-U',
      USER,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
    ];
    const initdb = spawn(join(dir, 'initdb'), args, {
      ...options,
      env: { ...env, LC_ALL: 'C' },
      stdio: ['ignore', 'ignore', 'pipe', ...fds],
    });
    const [complaint] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'exit')]);
    if (initdb.exitCode !== 0) throw new Error(`initdb failed: ${complaint}`);
    renameSync(draft, dataDir);
  } finally {
    fds.forEach((fd) => closeSync(fd));
    rmSync(passwordFile);
  }
}

/** Data files can only be opened by the major version that made them. */
function matching(installed: Found[], dataDir: string): Found {
  const wanted = existsSync(dataDir) ? readFileSync(join(dataDir, 'PG_VERSION'), 'utf8').trim() : undefined;
  const majorOf = ({ dir, env }: Found) =>
    /\d+/.exec(execFileSync(join(dir, 'postgres'), ['--version'], { env, encoding: 'utf8' }))?.[0];
  const found = installed.find((candidate) => wanted === undefined || majorOf(candidate) === wanted);
  if (!found)
    throw new Error(
      `${dataDir} was made by PostgreSQL ${wanted}, which is not installed. Install it, or use another --data folder`,
    );
  return found;
}

async function ping(url: string): Promise<void> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 3000 }).on('error', () => {});
  await client.connect().finally(() => client.end());
}

async function launch(context: Context, password: string): Promise<string> {
  const dataDir = join(context.dataDir, 'postgres');
  const urlOf = (address: string) => `postgres://${USER}:${password}@${address}/postgres`;
  const installed = await obtain(POSTGRES, context.say);
  if (!installed) {
    const env = { POSTGRES_USER: USER, POSTGRES_PASSWORD: password, POSTGRES_DB: 'postgres', PGDATA: '/data/cluster' };
    return urlOf(
      await startContainer(context, {
        image: 'postgres:17',
        port: 5432,
        dataDir: `${dataDir}-docker`,
        env,
        command: TUNING.flatMap((line) => ['-c', line]),
      }),
    );
  }

  const program = matching(installed, dataDir);
  if (!existsSync(dataDir)) await initialize(program, dataDir, password);
  const port = await freePort();
  const { paths, fds, options } = reachable([dataDir]);
  context.onStop(() => fds.forEach((fd) => closeSync(fd)));
  const settings = [`listen_addresses=${LOOPBACK}`, `port=${port}`, 'unix_socket_directories=', ...TUNING];
  context.supervisor.start('postgres', {
    command: join(program.dir, 'postgres'),
    args: ['-D', `${paths[0]}`, ...settings.flatMap((line) => ['-c', line])],
    env: { ...program.env, LC_ALL: 'C' },
    fds,
    stopSignal: 'SIGINT',
    ...options,
  });
  return urlOf(`${LOOPBACK}:${port}`);
}

/** Returns the URL of a PostgreSQL server that accepts connections. */
export async function providePostgres(context: Context, password: string): Promise<string> {
  const given = context.env.DATABASE_URL;
  const url = given || (await launch(context, password));
  await context.until(
    given ? 'The database at DATABASE_URL' : 'PostgreSQL',
    () => ping(url),
    given ? 10_000 : undefined,
  );
  return url;
}
