import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '@assay/stack';

/** No test may reach a public feed, whatever it starts. */
const NO_LIVE_FEEDS = Object.fromEntries(
  ['NVD', 'OSV', 'KEV', 'EPSS', 'POPULAR_PYPI', 'ALL_NAMES_NPM', 'ALL_NAMES_PYPI'].map((feed) => [
    `${feed}_URL`,
    'off',
  ]),
);

/** This process's environment, without anything that points to a server outside the test. */
export const cleanEnv = () => ({
  ...process.env,
  DATABASE_URL: '',
  NATS_URL: '',
  ASSAY_URL: '',
  ASSAY_API_KEY: '',
  ...NO_LIVE_FEEDS,
});

/** The path of the `assay` command in a built checkout. */
export function commandIn(root: string): string {
  const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { bin: { assay: string } };
  return join(root, bin.assay);
}

export function runCli(args: string[], env: NodeJS.ProcessEnv = {}, root = projectRoot()) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...cleanEnv(), ...env }, maxBuffer: 1 << 28, timeout: 600_000 };
    execFile(process.execPath, [commandIn(root), ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

/** A checkout's command, pointed at the local stack on `dataDir`. */
export function cliFor(dataDir: string, root = projectRoot()) {
  const run = (args: string[], env: NodeJS.ProcessEnv = {}) => runCli(args, { ASSAY_DATA: dataDir, ...env }, root);
  return {
    run,
    /** Runs a command that must succeed, and returns the JSON that it prints. */
    cli: async <Output>(...args: string[]): Promise<Output> => {
      const { code, stdout, stderr } = await run([...args, '--json']);
      if (code !== 0) throw new Error(`assay ${args.join(' ')} exited with ${code}: ${stderr}`);
      return JSON.parse(stdout) as Output;
    },
  };
}
