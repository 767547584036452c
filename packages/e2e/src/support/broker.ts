import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, freePort, NATS } from '@assay/stack';
import { scratchDir } from '@assay/testing';
import { onTestFinished } from 'vitest';

const [program] = findProgram(NATS);

/** Without a nats-server program, the other tests get their broker from Docker. */
export const hasBrokerProgram = program !== undefined;

/** A nats-server on loopback with this configuration, until the test ends. Returns its host and port. */
export async function startBroker(config: string, { jetStream = true, port = 0 } = {}): Promise<string> {
  const dir = scratchDir();
  const address = `127.0.0.1:${port || (await freePort())}`;
  const store = jetStream ? `jetstream { store_dir: "${dir}" }` : '';
  writeFileSync(join(dir, 'nats.conf'), [`listen: "${address}"`, store, config].join('\n'));
  const server = spawn(join(program?.dir ?? '', 'nats-server'), ['--config', join(dir, 'nats.conf')], {
    env: program?.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await exited;
  });

  let log = '';
  await new Promise<void>((resolve, reject) => {
    server.stderr.on('data', (text: Buffer) => (log += text.toString()).includes('Server is ready') && resolve());
    server.once('close', () => reject(new Error(`nats-server did not start: ${log}`)));
  });
  return address;
}

/** The configuration of one account with these JetStream limits. Its user is `assay`, with the password `secret`. */
export const accountWith = (limits: string) =>
  `accounts { ASSAY { jetstream { ${limits} }, users: [{ user: assay, password: secret }] } }`;
