import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { cacheDir, projectRoot } from '@assay/stack';
import { readStackFile } from '@assay/terminal';
import { apiClient } from './api.ts';
import { cleanEnv, cliFor, commandIn } from './command.ts';
import { query } from './database.ts';
import { scratchDir } from './paths.ts';

/** The released commit. Its clients must keep working, and its data must open. */
export const RELEASE = 'ac7dad0';

const run = promisify(execFile);

/** False in a shallow clone, and outside git. */
export const hasRelease = () =>
  spawnSync('git', ['cat-file', '-e', `${RELEASE}^{commit}`], { cwd: projectRoot() }).status === 0;

/** The folder of the released commit, installed from its own lock file and built. It is cached between runs. */
export async function releasedCheckout(): Promise<string> {
  const root = join(cacheDir(), 'releases', RELEASE);
  if (!existsSync(root)) {
    mkdirSync(dirname(root), { recursive: true });
    const draft = mkdtempSync(`${root}-`);
    const archive = join(scratchDir(), 'release.tar');
    await run('git', ['archive', `--output=${archive}`, RELEASE], { cwd: projectRoot() });
    await run('tar', ['-xf', archive, '-C', draft]);
    // Another test file may have unpacked it in the meantime.
    if (existsSync(root)) rmSync(draft, { recursive: true });
    else renameSync(draft, root);
  }
  await run(process.execPath, [join(root, 'packages/build/run.mjs')]);
  return root;
}

interface Options {
  dataDir?: string;
  feeds?: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs `assay up` from any built checkout, and resolves when it answers. */
export async function startCheckout(root: string, { dataDir = scratchDir(), feeds, env }: Options = {}) {
  const args = ['up', '--json', '--port', '0', '--data', dataDir, ...(feeds ? ['--feeds', feeds] : [])];
  const child = spawn(process.execPath, [commandIn(root), ...args], { env: { ...cleanEnv(), ...env } });
  const [exited, errors] = [once(child, 'exit'), text(child.stderr)];
  await Promise.race([once(child.stdout, 'data'), exited]);
  const stack = readStackFile(dataDir);
  if (!stack) throw new Error(`The stack in ${root} did not start: ${await errors}`);

  return {
    ...stack,
    ...cliFor(dataDir, root),
    dataDir,
    client: (key: string | undefined) => apiClient(stack.url, key),
    sql: <Row>(statement: string, values?: unknown[]) => query<Row>(stack.database_url, statement, values),
    async stop(): Promise<void> {
      child.kill('SIGTERM');
      await exited;
    },
  };
}

export type RunningCheckout = Awaited<ReturnType<typeof startCheckout>>;
