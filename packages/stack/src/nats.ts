import { join } from 'node:path';
import type { Context } from './context.ts';
import { startContainer } from './docker.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { NATS, obtain } from './programs.ts';

/** Returns the URL of a NATS server with JetStream and default limits. It may still be starting. */
export async function provideNats(context: Context): Promise<string> {
  if (context.env.NATS_URL) return context.env.NATS_URL;
  const dataDir = join(context.dataDir, 'nats');
  const [program] = (await obtain(NATS, context.say)) ?? [];
  if (!program) {
    const command = ['--jetstream', '--store_dir', '/data'];
    return `nats://${await startContainer(context, { image: 'nats:2.11', port: 4222, dataDir: `${dataDir}-docker`, env: {}, command })}`;
  }
  const port = await freePort();
  context.supervisor.start('nats', {
    command: join(program.dir, 'nats-server'),
    args: ['--jetstream', '--store_dir', dataDir, '--addr', LOOPBACK, '--port', String(port)],
    env: { ...context.env, ...program.env },
  });
  return `nats://${LOOPBACK}:${port}`;
}
