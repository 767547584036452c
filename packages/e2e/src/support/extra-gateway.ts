import { join } from 'node:path';
import { assertReady, freePort, projectRoot } from '@assay/stack';
import { eventually, type TestStack } from '@assay/testing';

/** One more gateway on a stack's broker, with settings of its own. It stops with the stack. */
export async function extraGateway(
  stack: Pick<TestStack, 'nats_url' | 'supervisor'>,
  port: number,
  env: NodeJS.ProcessEnv,
  root = projectRoot(),
): Promise<string> {
  const metricsPort = await freePort();
  stack.supervisor.start(`gateway-${port}`, {
    command: process.execPath,
    args: [join(root, 'services/gateway/dist/main.js')],
    env: {
      NATS_URL: stack.nats_url,
      HOST: '127.0.0.1',
      PORT: String(port),
      METRICS_PORT: String(metricsPort),
      SHUTDOWN_DELAY_MS: '0',
      ...env,
    },
  });
  await eventually(() => assertReady(metricsPort));
  return `http://127.0.0.1:${port}`;
}
