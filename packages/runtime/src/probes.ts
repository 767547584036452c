import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { collectDefaultMetrics, register } from 'prom-client';
import { gauge } from './metrics.ts';

interface Problems {
  /** What keeps the service from doing its work correctly. */
  unready: () => Promise<string[]>;
  /** What only a restart can cure. */
  dead: () => string[];
}

const verdict = (problems: string[], otherwise: string): [status: number, body: string] =>
  problems.length === 0 ? [200, `${otherwise}\n`] : [503, `${problems.join('\n')}\n`];

/** Serves /metrics, /healthz and /readyz. */
export async function serveProbes(
  service: string,
  host: string,
  port: number,
  { unready, dead }: Problems,
): Promise<Server> {
  register.setDefaultLabels({ service });
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  gauge('assay_ready', '1 when the service can answer correctly', [], async () =>
    Number((await unready()).length === 0),
  );

  async function respond(path: string | undefined): Promise<[status: number, body: string]> {
    if (path === '/healthz') return verdict(dead(), 'alive');
    if (path === '/metrics') return [200, await register.metrics()];
    if (path !== '/readyz') return [404, 'This port serves /metrics, /healthz and /readyz.\n'];
    return verdict(await unready(), 'ready');
  }

  const server = createServer((request, response) => {
    respond(request.url?.split('?')[0]).then(
      ([status, body]) => response.writeHead(status, { 'content-type': register.contentType }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
