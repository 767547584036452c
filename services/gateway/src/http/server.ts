import { once } from 'node:events';
import { createServer, STATUS_CODES, type RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from '@assay/runtime';
import express, { type NextFunction, type Request, type Response } from 'express';
import type { Settings } from '../settings.ts';
import { withFastPath } from './fast-path.ts';
import { requestPipeline, type Pipeline } from './handle.ts';
import { oneAtATime } from './pipelining.ts';
import { Refusal, type Call, type Routes } from './reply.ts';

/** A route's name in metrics and logs. Dashboards know the CVE route by its released name. */
const labelOf = (path: string) => path.replace(':cve_id', ':id');

function application(routes: Routes, { handler }: Pipeline): RequestListener {
  const app = express().disable('x-powered-by').set('query parser', false);
  const refusing = (name: string, refusal: Refusal) => handler(name, () => Promise.reject(refusal));

  for (const [path, methods] of Object.entries(routes)) {
    const label = labelOf(path);
    const handlers = new Map(Object.entries(methods).map(([method, route]) => [method, handler(label, route)]));
    const allowed = [...handlers.keys()].join(', ');
    const wrongMethod = refusing(label, new Refusal(405, `This path takes ${allowed}.`, { Allow: allowed }));
    app.all(path, (request, response) =>
      (handlers.get(request.method) ?? wrongMethod)(request, response, request.params as Call['params']),
    );
  }
  const notFound = refusing(
    'unknown',
    new Refusal(404, 'There is nothing at this path. The API is under /v1 and is described at /docs.'),
  );
  const badPath = refusing('unknown', new Refusal(400, 'The path is not validly percent-encoded.'));
  app.use((request, response) => notFound(request, response));
  app.use((error: unknown, request: Request, response: Response, next: NextFunction) =>
    error instanceof URIError ? badPath(request, response) : next(error),
  );

  const check = routes['/v1/check']?.GET;
  return check ? withFastPath(handler('/v1/check', check), app) : app;
}

/** After the delay, this is how long a shutdown waits for answers that clients are still reading. */
const LAST_ANSWERS_MS = 7000;

const clientErrors = (bodySeconds: number): Record<string, [status: number, detail: string]> => ({
  HPE_HEADER_OVERFLOW: [431, 'The URL and headers are larger than the limit of 64 KiB.'],
  ERR_HTTP_REQUEST_TIMEOUT: [408, `The request did not arrive within ${bodySeconds} seconds.`],
});

export async function listen(service: Service, settings: Settings, routes: Routes): Promise<void> {
  const pipeline = requestPipeline(service.log, settings);
  const { listener, hasAnswered } = oneAtATime(application(routes, pipeline), settings.MAX_IN_FLIGHT);
  const errors = clientErrors(settings.BODY_TIMEOUT_SECONDS);
  const requestTimeout = Math.ceil(settings.BODY_TIMEOUT_SECONDS * 1000);
  const server = createServer(
    // The keep-alive time is longer than that of the usual load balancers, so that they close idle connections first.
    {
      keepAliveTimeout: 75_000,
      headersTimeout: requestTimeout,
      requestTimeout,
      connectionsCheckingInterval: 1000,
      maxHeaderSize: 65_536,
    },
    listener,
  );
  // A client that asks before it sends its body is told to go on only when the body is wanted.
  server.on('checkContinue', listener);
  server.on('clientError', (error: NodeJS.ErrnoException, socket) => {
    const [status, detail] = errors[error.code ?? ''] ?? [400, 'The request is not valid HTTP.'];
    const body = JSON.stringify({ detail });
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\nConnection: close`;
    if (socket.writable && !hasAnswered(socket)) socket.end(`${head}\r\n\r\n${body}`, () => socket.destroy());
    else socket.destroy();
  });
  await once(server.listen({ port: settings.PORT, host: settings.HOST, backlog: 4096 }), 'listening');

  service.onStop(async () => {
    // Readiness has already failed. Requests keep coming until the load balancer notices.
    pipeline.drain();
    await sleep(settings.SHUTDOWN_DELAY_MS);
    const closed = new Promise((resolve) => server.close(resolve));
    await Promise.race([closed, sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
    await pipeline.cutOffAll();
    await closed;
  });
}
