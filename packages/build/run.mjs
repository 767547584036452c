// Installs and builds whatever is missing or outdated, then runs the given script in this process.
// It imports only Node's own modules, because it is the first thing to run in a fresh clone.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const root = join(import.meta.dirname, '../..');
const modified = (path) => statSync(`${root}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(what, command, args) {
  console.error(`${what}...`);
  // An outer `npm install --global` must not turn this install into a global one.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|prefix|location|dry_run)$/i.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}`,
    TURBO_TELEMETRY_DISABLED: '1',
    TURBO_NO_UPDATE_NOTIFIER: '1',
  };
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd: root, env, encoding: 'utf8' });
  if (status === 0) return;
  console.error(`${stdout ?? ''}${stderr ?? ''}\n${what} failed. ${error?.message ?? ''}`);
  process.exit(2);
}

function* filesUnder(folder) {
  for (const entry of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
    if (entry.name === 'node_modules' || entry.name.startsWith('.') || entry.name.endsWith('.test.ts')) continue;
    if (entry.isDirectory()) yield* filesUnder(`${folder}/${entry.name}`);
    else yield `${folder}/${entry.name}`;
  }
}

/** Covers sources and outputs. It spares every CLI call the second that turbo needs to find nothing to do. */
function fingerprint() {
  const files = ['package-lock.json', ...filesUnder('packages'), ...filesUnder('services')];
  return files.map((file) => `${file} ${modified(file)}`).join('\n');
}

// npm writes its two lock files a moment apart.
const isInstalled = () =>
  existsSync(join(root, 'node_modules/.bin/turbo')) &&
  modified('package-lock.json') <= modified('node_modules/.package-lock.json') + 5000;
const stamp = join(root, '.turbo/built');
const isBuilt = () => existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint();

/** `npm start` and `npm test` may well be started together. The lock names its holder, so a dead one's is taken over. */
async function takeLock(path) {
  mkdirSync(dirname(path), { recursive: true });
  for (; ; await sleep(200)) {
    try {
      return symlinkSync(String(process.pid), path);
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    try {
      process.kill(Number(readlinkSync(path)), 0);
    } catch (error) {
      if (error.code === 'ESRCH') rmSync(path, { force: true });
    }
  }
}

if (!isInstalled() || !isBuilt()) {
  const lock = join(root, '.turbo/building');
  await takeLock(lock);
  if (!isInstalled()) run('Installing dependencies', 'npm', ['ci', '--include=dev', '--ignore-scripts']);
  if (!isBuilt()) {
    run('Building', 'turbo', ['run', 'build', '--output-logs=errors-only']);
    writeFileSync(stamp, fingerprint());
  }
  rmSync(lock);
}

if (process.argv[2]) {
  process.argv.splice(1, 2, join(root, process.argv[2]));
  await import(pathToFileURL(process.argv[1]).href);
}
