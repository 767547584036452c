import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export const isRoot = () => process.getuid?.() === 0;
const run = (command: string, args: string[], cwd?: string) =>
  promisify(execFile)(command, args, { cwd, maxBuffer: 1 << 26 });

export interface Program {
  name: string;
  /** Executables that must lie side by side. */
  needs: string[];
  debian: string;
  brew: string;
  conda: string;
  urlSetting: string;
}
export const POSTGRES: Program = {
  name: 'PostgreSQL',
  needs: ['postgres', 'initdb'],
  debian: 'postgresql',
  brew: 'postgresql@17',
  conda: 'postgresql',
  urlSetting: 'DATABASE_URL',
};
export const NATS: Program = {
  name: 'nats-server',
  needs: ['nats-server'],
  debian: 'nats-server',
  brew: 'nats-server',
  conda: 'nats-server',
  urlSetting: 'NATS_URL',
};

/** Root's cache is not in its home, because PostgreSQL runs as another user, who must be able to read it. */
export const cacheDir = () =>
  process.env.ASSAY_CACHE ||
  (isRoot() ? '/var/cache/assay' : join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'assay'));
const pathDirs = () => (process.env.PATH ?? '').split(delimiter).filter(Boolean);
const onPath = (command: string) => pathDirs().some((dir) => existsSync(join(dir, command)));

function versionedDirs(parent: string, pattern: RegExp): string[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => pattern.test(name)) : [];
  return names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).map((name) => join(parent, name, 'bin'));
}

export interface Found {
  dir: string;
  /** Leads a fetched program to the libraries that were fetched with it. */
  env: NodeJS.ProcessEnv;
}

/** Every installation on this machine, those on the PATH first. */
export function findProgram(program: Program): Found[] {
  const cached = join(cacheDir(), program.debian);
  const system = [
    ...pathDirs(),
    '/usr/sbin',
    ...versionedDirs('/usr/lib/postgresql', /^\d/),
    ...versionedDirs('/usr', /^pgsql-/),
    ...['/opt/homebrew/opt', '/usr/local/opt'].flatMap((parent) => versionedDirs(parent, /^(postgresql|nats-server)/)),
  ];
  const fetched = [
    ...['bin', 'usr/bin', 'usr/sbin'].map((dir) => join(cached, dir)),
    ...versionedDirs(join(cached, 'usr/lib/postgresql'), /^\d/),
  ];
  const libraries = ['usr/lib', 'lib'].flatMap((lib) =>
    ['x86_64', 'aarch64'].map((cpu) => join(cached, lib, `${cpu}-linux-gnu`)),
  );
  return [
    ...system.map((dir) => ({ dir, env: {} })),
    ...fetched.map((dir) => ({ dir, env: { LD_LIBRARY_PATH: libraries.join(':') } })),
  ].filter(({ dir }) => program.needs.every((name) => existsSync(join(dir, name))));
}

/** Unpacks a Debian package and the dependencies that the machine lacks. It needs no root and installs nothing. */
async function unpackDebian(name: string, target: string): Promise<void> {
  const work = mkdtempSync(`${target}-`);
  try {
    const options = [
      '-o',
      `Dir::State::Lists=${work}/lists`,
      '-o',
      `Dir::Cache=${work}/cache`,
      '-o',
      'Debug::NoLocking=1',
    ];
    for (const dir of ['lists/partial', 'cache/archives/partial', 'root'])
      mkdirSync(join(work, dir), { recursive: true });
    await run('apt-get', [...options, 'update']).catch(() => {}); // One unreachable source is no reason to give up.
    const { stdout } = await run('apt-get', [
      ...options,
      '--simulate',
      '--no-install-recommends',
      '--reinstall',
      'install',
      name,
    ]);
    await run(
      'apt-get',
      [...options, 'download', ...[...stdout.matchAll(/^Inst (\S+)/gm)].map(([, found = '']) => found)],
      work,
    );
    for (const file of readdirSync(work).filter((entry) => entry.endsWith('.deb')))
      await run('dpkg', ['-x', file, 'root'], work);
    chmodSync(join(work, 'root'), 0o755);
    if (!existsSync(target)) renameSync(join(work, 'root'), target);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

export async function fetchProgram(program: Program, say: (line: string) => void): Promise<Found[]> {
  const target = join(cacheDir(), program.debian);
  const managers: [command: string, fetch: () => Promise<unknown>][] = [
    ['apt-get', () => unpackDebian(program.debian, target)],
    [
      'micromamba',
      () => run('micromamba', ['create', '--yes', '--prefix', target, '--channel', 'conda-forge', program.conda]),
    ],
    ['brew', () => run('brew', ['install', program.brew])],
  ];
  mkdirSync(cacheDir(), { recursive: true });
  for (const [command, fetch] of managers.filter(([manager]) => onPath(manager))) {
    say(
      `${program.name} is not on this machine. Fetching it with ${command}${command === 'brew' ? '' : ` into ${target}`}.`,
    );
    await fetch().catch((error: Error) => say(`That failed: ${error.message.trim().split('\n').at(-1)}`));
    const found = findProgram(program);
    if (found.length > 0) return found;
  }
  throw new Error(
    `${program.name} was not found and could not be fetched. Install it, start Docker, or set ${program.urlSetting}`,
  );
}

export const dockerRuns = () =>
  promisify(execFile)('docker', ['info', '--format', '{{.ServerVersion}}'], { timeout: 5000 }).then(
    ({ stdout }) => stdout.trim() !== '',
    () => false,
  );

/** A program from the machine, else undefined when Docker can run it, else one from a package manager. */
export async function obtain(program: Program, say: (line: string) => void): Promise<Found[] | undefined> {
  const found = findProgram(program);
  if (found.length > 0) return found;
  return (await dockerRuns()) ? undefined : fetchProgram(program, say);
}
