// Runs the shell steps of the GitHub action and the GitLab job as their runners would.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@assay/testing';
import { parse } from 'yaml';

type Values = Record<string, string>;

interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function bash(script: string, { cwd, env }: Place) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const args = ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script];
    execFile('bash', args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

export const ACTION = parse(readFileSync('action.yml', 'utf8')) as {
  inputs: object;
  outputs: Record<string, { value: string }>;
  runs: { steps: { id: string; env: Values; run: string }[] };
};

export async function runAction(inputs: Values, { cwd, env }: Place) {
  const context = new Map(Object.keys(ACTION.inputs).map((name) => [`inputs.${name}`, inputs[name] ?? '']));
  const filled = (text: string) => text.replace(/\${{ (\S+) }}/g, (_, name: string) => context.get(name) ?? '');
  const temp = scratchDir();
  const files = { GITHUB_OUTPUT: join(temp, 'output'), GITHUB_STEP_SUMMARY: join(temp, 'summary') };
  writeFileSync(files.GITHUB_STEP_SUMMARY, '');

  let last;
  for (const step of ACTION.runs.steps) {
    writeFileSync(files.GITHUB_OUTPUT, '');
    const own = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, filled(value)]));
    last = await bash(step.run, { cwd, env: { ...env, ...files, RUNNER_TEMP: temp, ...own } });
    for (const [, name, value = ''] of readFileSync(files.GITHUB_OUTPUT, 'utf8').matchAll(/^(.+?)=(.*)/gm))
      context.set(`steps.${step.id}.outputs.${name}`, value);
    if (last.code !== 0) break;
  }
  return {
    ...last,
    summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8'),
    outputs: Object.fromEntries(Object.entries(ACTION.outputs).map(([name, { value }]) => [name, filled(value)])),
  };
}

export const { assay: GITLAB_JOB } = parse(readFileSync('deploy/assay.gitlab-ci.yml', 'utf8')) as {
  assay: { script: string[]; artifacts: { paths: string[] } };
};
