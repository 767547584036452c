import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { collectDefaultMetrics, register } from 'prom-client';
import { gauge } from './metrics.ts';

/** Serves /metrics, /healthz and /readyz. `problems` lists what keeps the service from answering correctly. */
export async function serveProbes(
  service: string,
  host: string,
  port: number,
  problems: () => Promise<string[]>,
): Promise<Server> {
  register.setDefaultLabels({ service });
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  gauge('assay_ready', '1 when the service can answer correctly', [], async () =>
    Number((await problems()).length === 0),
  );

  async function respond(path: string | undefined): Promise<[status: number, body: string]> {
    if (path === '/healthz') return [200, 'alive\n'];
    if (path === '/metrics') return [200, await register.metrics()];
    if (path !== '/readyz') return [404, 'This port serves /metrics, /healthz and /readyz.\n'];
    const found = await problems();
    return found.length === 0 ? [200, 'ready\n'] : [503, `${found.join('\n')}\n`];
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
