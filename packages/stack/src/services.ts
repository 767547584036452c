import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from './context.ts';
import { freePort, LOOPBACK } from './ports.ts';

export const SERVICES = [
  'gateway',
  'risk-query',
  'metering',
  'sbom',
  'webhook-dispatcher',
  'projects',
  'ingest',
] as const;

/** The checkout, the installed package and the image all keep `services/` beside `packages/`. */
export function projectRoot(): string {
  for (let dir = import.meta.dirname; dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, 'services/gateway/dist/main.js'))) return dir;
  }
  throw new Error('The services are not built. Run `npm run build`');
}

/** Starts the services. A second replica of `gateway` is named `gateway-2`, and gets a port of its own. */
export async function startServices(context: Context, env: NodeJS.ProcessEnv, port: number, replicas: number) {
  const metricsPorts: Record<string, number> = {};
  const urls: string[] = [];
  for (let replica = 1; replica <= replicas; replica++) {
    const gatewayPort = replica === 1 ? port : await freePort();
    urls.push(`http://${LOOPBACK}:${gatewayPort}`);
    for (const service of SERVICES) {
      const name = replica === 1 ? service : `${service}-${replica}`;
      metricsPorts[name] = await freePort();
      context.supervisor.start(name, {
        command: process.execPath,
        args: [join(projectRoot(), 'services', service, 'dist/main.js')],
        env: { ...env, HOST: LOOPBACK, PORT: String(gatewayPort), METRICS_PORT: String(metricsPorts[name]) },
      });
    }
  }
  return { metricsPorts, urls };
}

export async function assertReady(metricsPort: number): Promise<void> {
  const response = await fetch(`http://${LOOPBACK}:${metricsPort}/readyz`, { signal: AbortSignal.timeout(5000) });
  const body = await response.text();
  if (!response.ok) throw new Error(body.trim());
}
