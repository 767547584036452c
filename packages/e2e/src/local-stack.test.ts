import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { apiClient, eventually, kevFile, mockServer, runCli, scratchDir, writeFeeds } from '@assay/testing';
import { expect, onTestFinished, test } from 'vitest';

function isRunning(pid) {
  try {
    return !execSync(`ps -o stat= -p ${pid}`, { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

async function start(data) {
  const env = { ...process.env, DATABASE_URL: '', NATS_URL: '' };
  const child = spawn(process.execPath, ['packages/assay/dist/main.js', 'up', '--port', '0', '--data', data], { env });
  onTestFinished(() => child.kill());
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await eventually(() => expect(output).toContain('curl'));
  return { child, output, read: () => JSON.parse(readFileSync(join(data, 'stack.json'), 'utf8')) };
}

test('the stack prints a request that works, restarts a dead child, and leaves nothing behind', async () => {
  const data = scratchDir();
  const { child, output, read } = await start(data);
  expect(output).toContain('SAMPLE');
  const [, key, url] = /^curl -s -H 'Authorization: Bearer (\S+)' '(\S+)'$/m.exec(output);
  expect((await apiClient(url, key).get('')).body.risk_state).toBe('critical');
  expect(statSync(join(data, 'stack.json')).mode & 0o777).toBe(0o600);
  expect((await runCli(['up', '--port', '0', '--data', data])).stderr).toContain('already runs');

  const first = read();
  process.kill(first.pids.gateway, 'SIGKILL');
  await eventually(async () => expect((await apiClient(first.url, key).usage()).tier).toBe('platform_starter'));
  const { pids } = read();
  expect(pids.gateway).not.toBe(first.pids.gateway);

  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(Object.values(pids).filter(isRunning)).toEqual([]);
  expect(existsSync(join(data, 'stack.json'))).toBe(false);

  const again = await start(data);
  const orphans = Object.values(again.read().pids);
  again.child.kill('SIGKILL');
  await eventually(() => expect(orphans.filter(isRunning)).toEqual([]));
});

test('a start that cannot work says why', async () => {
  const taken = await mockServer(() => {});
  onTestFinished(taken.close);
  const up = (args, env) => runCli(['up', '--data', scratchDir(), '--port', '0', ...args], env);
  const failure = (cause) => ({ code: 2, stderr: expect.stringContaining(cause) });
  expect(await up(['--port', new URL(taken.url).port])).toMatchObject(failure('is in use'));
  expect(await up(['--feeds', join(scratchDir(), 'missing')])).toMatchObject(failure('is not a folder'));
  expect(await up([], { MAX_IN_FLIGHT: 'many' })).toMatchObject(failure('MAX_IN_FLIGHT'));
  expect(await up(['--feeds', await writeFeeds({ 'kev/kev.json': '' })])).toMatchObject(
    failure('kev.json: it is empty'),
  );

  const [data, feeds] = [
    scratchDir(),
    await writeFeeds({ 'kev/kev.json': kevFile(['CVE-2024-1000']), 'nvd/a.json': '{' }),
  ];
  for (const args of [
    ['--feeds', feeds],
    ['--feeds', feeds],
  ])
    expect(await up(['--data', data, ...args])).toMatchObject(failure('nvd/a.json'));
  expect(await up(['--data', data])).toMatchObject(failure('first import of nvd has not finished'));
  expect(await runCli(['account', 'list'], { ASSAY_DATA: scratchDir() })).toMatchObject(failure('No stack runs'));
});
