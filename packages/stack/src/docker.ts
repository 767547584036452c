import { chownSync, mkdirSync } from 'node:fs';
import type { Context } from './context.ts';
import { freePort, LOOPBACK } from './ports.ts';
import { isRoot } from './programs.ts';

const NOBODY = 65_534;

interface Container {
  image: string;
  port: number;
  /** Mounted at /data. */
  dataDir: string;
  env: Record<string, string>;
  command: string[];
}

/** Runs a server in Docker, on loopback only, and returns its `host:port`. */
export async function startContainer(
  context: Context,
  { image, port, dataDir, env, command }: Container,
): Promise<string> {
  context.say(`Starting ${image} in Docker.`);
  const { GenericContainer } = await import('testcontainers');
  const hostPort = await freePort();
  mkdirSync(dataDir, { recursive: true });
  const [uid, gid] = [process.getuid?.() || NOBODY, process.getgid?.() || NOBODY];
  if (isRoot()) chownSync(dataDir, uid, gid);

  class LoopbackContainer extends GenericContainer {
    onLoopback() {
      this.hostConfig.PortBindings = { [`${port}/tcp`]: [{ HostIp: LOOPBACK, HostPort: String(hostPort) }] };
      this.hostConfig.RestartPolicy = { Name: 'on-failure' };
      return this;
    }
  }
  const container = await new LoopbackContainer(image)
    .withExposedPorts({ container: port, host: hostPort })
    .withEnvironment(env)
    .withCommand(command)
    .withUser(`${uid}:${gid}`)
    .withBindMounts([{ source: dataDir, target: '/data' }])
    .onLoopback()
    .start();
  context.onStop(() => container.stop({ timeout: 10_000 }));
  return `${LOOPBACK}:${hostPort}`;
}
