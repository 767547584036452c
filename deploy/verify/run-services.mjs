// Starts the replayed image's services as a non-root user, with the commands, settings and health checks of the
// Compose file. Only the addresses differ, and the starter set takes the place of the live feeds.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const HOST = '127.0.0.1';
const READY_TIMEOUT_MS = 90_000;

const [work] = process.argv.slice(2);
const read = (file) => JSON.parse(readFileSync(join(work, file), 'utf8'));
const image = read('image.json');
const { nats, postgres, 'first-key': firstKey, ...services } = read('compose.json').services;
assert.ok(image.uid > 0, 'The image must name a numeric user other than root');

const isRoot = process.getuid() === 0;
const imageUser = isRoot ? { uid: image.uid, gid: image.gid } : {};
const nobody = isRoot ? { uid: 65534, gid: 65534 } : {};
const children = [];

async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

function start(name, [command, ...args], options) {
  const child = Object.assign(spawn(command, args, options), { name, output: '' });
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (child.output += text));
  child.closed = once(child, 'close');
  children.push(child);
  return child;
}

async function startPostgres() {
  const [dir, port] = [join(work, 'postgres'), await freePort()];
  const { POSTGRES_USER: user, POSTGRES_PASSWORD: password } = postgres.environment;
  mkdirSync(dir);
  if (isRoot) chownSync(dir, nobody.uid, nobody.gid);
  writeFileSync(`${dir}.password`, password);
  const options = { ...nobody, cwd: dir, env: { PATH: process.env.PATH } };
  const auth = ['-U', user, '-A', 'scram-sha-256', '--pwfile', `${dir}.password`];
  execFileSync('initdb', ['-D', dir, '-E', 'UTF8', '--no-sync', ...auth], options);
  execFileSync('postgres', ['--single', '-D', dir, 'postgres'], { ...options, input: `CREATE DATABASE ${user}\n` });
  start('postgres', ['postgres', '-D', dir, '-h', HOST, '-p', port, '-k', ''], options);
  return `${HOST}:${port}`;
}

async function startNats() {
  const port = await freePort();
  const config = nats.volumes.find(({ type }) => type === 'bind').source;
  const args = ['--config', config, '--jetstream', '--store_dir', join(work, 'nats'), '--addr', HOST, '--port', port];
  start('nats', ['nats-server', ...args], { env: { PATH: process.env.PATH, ...nats.environment } });
  return `${HOST}:${port}`;
}

async function untilReady(child, port) {
  for (const deadline = Date.now() + READY_TIMEOUT_MS; Date.now() < deadline; await sleep(250)) {
    if (child.exitCode !== null) break;
    if ((await fetch(`http://${HOST}:${port}/readyz`).catch(() => {}))?.ok) return;
  }
  throw new Error(`${child.name} did not become ready:\n${child.output}`);
}

process.umask(0o022);
try {
  const addresses = { 'postgres:5432': await startPostgres(), 'nats:4222': await startNats() };
  const PORT = await freePort();
  const inImage = ({ environment }, more) => {
    const given = Object.entries(environment)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, value.replace(/postgres:5432|nats:4222/, (address) => addresses[address])]);
    const env = { ...image.env, ...Object.fromEntries(given), HOST, PORT, FEEDS_LIVE: 'false', ...more };
    return { ...imageUser, cwd: image.cwd, env };
  };
  const run = ([command, ...args], options) => execFileSync(command, args, { ...options, encoding: 'utf8' }).trim();

  const running = [];
  for (const [name, service] of Object.entries(services)) {
    const METRICS_PORT = await freePort();
    running.push([start(name, service.command, inImage(service, { METRICS_PORT })), METRICS_PORT]);
  }
  for (const [child, port] of running) {
    await untilReady(child, port);
    const [, ...healthCheck] = services[child.name].healthcheck.test.map((word) => word.replace(':9464', `:${port}`));
    run(healthCheck, inImage(services[child.name]));
    console.log(`${child.name} is ready on Node ${process.version} as user ${imageUser.uid ?? process.getuid()}`);
  }

  assert.doesNotMatch(run(firstKey.entrypoint, inImage(firstKey)), /assay_/, 'The first key must stay out of the log');
  const key = run([...firstKey.entrypoint, '--show'], inImage(firstKey));
  assert.equal(JSON.parse(run(['assay', 'account', 'list', '--json'], inImage(firstKey))).length, 1);
  const answer = await fetch(`http://${HOST}:${PORT}/v1/check?product=log4j&version=2.14.1`, {
    headers: { authorization: `Bearer ${key}` },
  });
  assert.equal((await answer.json()).verdict, 'block');
  console.log('The first key is made once, and a check with it is answered');

  const dispatcher = services['webhook-dispatcher'];
  assert.throws(
    () => run(dispatcher.command, { ...inImage(dispatcher, { WEBHOOK_ENCRYPTION_KEY: '' }), stdio: 'pipe' }),
    {
      status: 78,
      stderr: /WEBHOOK_ENCRYPTION_KEY: is required/,
    },
  );

  for (const [child] of running) child.kill();
  for (const [child] of running) assert.deepEqual(await child.closed, [0, null], `${child.name} must stop cleanly`);
  console.log('A missing secret stops start-up, and every service stops cleanly on SIGTERM');
} finally {
  for (const child of children.reverse()) {
    child.kill();
    await child.closed;
  }
}
