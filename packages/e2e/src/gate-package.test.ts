import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { policyJsonSchema } from '@assay/policy';
import { mockServer, scratchDir, testStack } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ACTION, bash, GITLAB_JOB, runAction } from './support/ci.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

let stack, registry, env;
beforeAll(async () => {
  stack = await testStack();
  registry = await mockServer((_, response) => response.writeHead(404).end());
  env = {
    PATH: process.env.PATH,
    HOME: scratchDir(),
    TMPDIR: scratchDir(),
    npm_config_registry: registry.url,
    npm_config_update_notifier: 'false',
  };
});
afterAll(async () => {
  registry.close();
  await stack.stop();
  expect(registry.requests).toEqual([]);
});

function folderWith(files) {
  const cwd = scratchDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  return { cwd, env: { ...env, ASSAY_URL: `${stack.url}/`, ASSAY_API_KEY: stack.api_key } };
}

const billed = async () => (await stack.api.usage()).account_calls_this_month;

test.each(['/assay-gate.tgz', '/assay.schema.json'])('%s needs no key, and caches must ask again', async (path) => {
  const first = await fetch(stack.url + path);
  await first.arrayBuffer();
  expect([first.status, first.headers.get('cache-control')]).toEqual([200, 'no-cache']);
  const statusWith = async (tag) => (await fetch(stack.url + path, { headers: { 'if-none-match': tag } })).status;
  expect([await statusWith(first.headers.get('etag')), await statusWith('"older"')]).toEqual([304, 200]);
});

test("the served schema is the policy's", async () => {
  expect(await (await fetch(`${stack.url}/assay.schema.json`)).json()).toEqual(policyJsonSchema());
});

describe('the tarball, installed offline', () => {
  let project;
  beforeAll(async () => {
    project = folderWith({
      'package.json': '{"type": "module"}',
      'gate.tgz': Buffer.from(await (await fetch(`${stack.url}/assay-gate.tgz`)).arrayBuffer()),
    });
    expect(await bash('npm install --offline ./gate.tgz', project)).toMatchObject({ code: 0 });
  });

  test('brings no other package, no script and no server, and credits what it inlines', () => {
    const gate = join(project.cwd, 'node_modules/assay-gate');
    expect(readdirSync(dirname(gate)).filter((name) => !name.startsWith('.'))).toEqual(['assay-gate']);
    expect(JSON.parse(read(gate, 'package.json'))).not.toHaveProperty('scripts');
    const inlined = [...read(gate, 'THIRD-PARTY-LICENSES').matchAll(/^===== (\S+)/gm)].map(([, name]) => name);
    expect(inlined).toEqual(expect.arrayContaining(['@modelcontextprotocol/server', 'commander', 'js-yaml', 'zod']));
    expect(inlined.filter((name) => ['express', 'nats', 'pg'].includes(name))).toEqual([]);
  });

  test('has the command', async () => {
    expect(await bash('node_modules/.bin/assay check chalk 5.6.1', project)).toMatchObject({ code: 1, stderr: '' });
  });

  test("compiles the manual's example strictly with no other types, and runs it", async () => {
    const [, example] = /```ts\n(.*?)```/s.exec(read('docs/client.md'));
    const rules = `
      import type { CheckResult } from 'assay-gate';
      declare global {
        const process: { env: Record<string, string | undefined> };
        const console: { log(...values: unknown[]): void; error(...values: unknown[]): void };
      }
      export const later: Pick<CheckResult, 'ecosystem' | 'reason'> = { ecosystem: 'new', reason: 'new' };
      // @ts-expect-error Verdicts are closed.
      export const verdict: CheckResult['verdict'] = 'new';
      // @ts-expect-error A request takes only what the server knows.
      export const wrong = () => assay.checkItems([{ product: 'a', version: '1', ecosystem: 'new' }]);
      // @ts-expect-error The id is required.
      export const lacking = () => assay.call('getCve', {});
      export const many = (await assay.checkItems(Array(250).fill({ purl: 'pkg:npm/chalk@5.6.1' }))).length;
      console.log(many);`;
    writeFileSync(join(project.cwd, 'example.ts'), example + rules);
    const tsc = resolve('node_modules/.bin/tsc');
    const flags = '--strict --exactOptionalPropertyTypes --module nodenext --target es2022 --lib es2022';
    expect(await bash(`"${tsc}" ${flags} example.ts && node example.js`, project)).toEqual({
      code: 0,
      stdout: 'lodash block\nchalk block\n404\n250\n',
      stderr: '',
    });
  });
});

const lockOf = (name, version) =>
  JSON.stringify({
    lockfileVersion: 3,
    packages: { '': { dependencies: { [name]: version } }, [`node_modules/${name}`]: { version } },
  });
const REPOSITORY = {
  'my app/package-lock.json': lockOf('chalk', '5.6.1'),
  '-tools/package-lock.json': lockOf('lodash', '4.17.20'),
};

describe('the GitHub action', () => {
  const run = (inputs, repository) =>
    runAction({ url: `${stack.url}/`, 'api-key': stack.api_key, ...inputs }, { ...repository, env });

  test('puts no input into the text of a script', () => {
    expect(ACTION.runs.steps.filter((step) => step.run.includes('${{'))).toEqual([]);
  });

  test('fails on findings, with every report from one scan and nothing left in the workspace', async () => {
    const [repository, before] = [folderWith(REPOSITORY), await billed()];
    const { code, summary, outputs } = await run({}, repository);
    expect([code, (await billed()) - before]).toEqual([1, 2]);
    expect(summary).toContain('chalk');
    expect(read(outputs['markdown-file'])).toBe(summary);
    expect(JSON.parse(read(outputs['sarif-file'])).runs[0].results).not.toEqual([]);
    expect(JSON.parse(read(outputs['json-file'])).results).toHaveLength(2);
    expect(readdirSync(repository.cwd).sort()).toEqual(['-tools', 'my app']);
  });

  test('passes every input on as it is written', async () => {
    const vex = JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.5', vulnerabilities: [] });
    const repository = folderWith({
      ...REPOSITORY,
      '$POLICY.yaml': 'preset: severity\n',
      'a b.json': vex,
      'c.json': vex,
    });
    await bash(`"${resolve('packages/cli/dist/main.js')}" scan --json > old.json`, repository);
    const inputs = { policy: '$POLICY.yaml', vex: 'a b.json\r\nc.json\n', baseline: 'old.json', 'fail-on': 'never' };
    const { code, outputs } = await run({ ...inputs, paths: 'my app\n\n-tools\n' }, repository);
    expect(code).toBe(0);
    expect(JSON.parse(read(outputs['json-file'])).results).toHaveLength(2);
  });

  test.concurrent.each([
    [{ url: '' }, 'stdout', 'The input url'],
    [{ policy: 'missing.yaml' }, 'stderr', 'missing.yaml'],
    [{ baseline: 'missing.json' }, 'stderr', 'missing.json'],
    [{ vex: 'missing.vex' }, 'stderr', 'missing.vex'],
  ])('exits 2 with %j, and gives no SARIF', async (inputs, stream, reason) => {
    expect(await run(inputs, folderWith(REPOSITORY))).toMatchObject({
      code: 2,
      [stream]: expect.stringContaining(reason),
      outputs: { 'sarif-file': '' },
    });
  });
});

test.each([
  ['', 1],
  ['--fail-on never ./-tools', 0],
])('with the arguments "%s", the GitLab job exits %i and leaves its artifacts', async (ASSAY_ARGS, code) => {
  const { cwd, env } = folderWith(REPOSITORY);
  expect(await bash(GITLAB_JOB.script.join('\n'), { cwd, env: { ...env, ASSAY_ARGS } })).toMatchObject({ code });
  expect(readdirSync(cwd).sort()).toEqual(['-tools', 'my app', ...GITLAB_JOB.artifacts.paths].sort());
});
