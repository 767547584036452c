import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { counter, histogram, Overloaded, Rejected, tracing, Unavailable, type Log } from '@assay/runtime';
import { bearerCredential } from './input.ts';
import { json, Refusal, type Call, type Reply, type Route } from './reply.ts';

const RETRY_AFTER_S = 2;
const PROMPT_REFUSALS_PER_SECOND = 200;
const STORM_PAUSE_MS = 1000;

const requests = histogram('assay_http_request_seconds', 'Time to answer an HTTP request', 'route', 'status');
const shed = counter('assay_http_shed_total', 'Requests turned away because the gateway was full');

function replyTo(error: unknown, log: Log, request_id: string): Reply {
  if (error instanceof Refusal) return { ...json({ detail: error.detail }, error.status), headers: error.headers };
  if (error instanceof Rejected) return json({ detail: error.message }, error.kind === 'too_large' ? 413 : 400);
  if (error instanceof Overloaded) shed.inc();
  if (error instanceof Unavailable)
    return { ...json({ detail: error.message }, 503), headers: { 'Retry-After': RETRY_AFTER_S } };
  log.error({ err: error, request_id }, 'a request failed');
  return json({ detail: `Internal error. It is safe to retry; if it persists, report request ${request_id}.` }, 500);
}

function send(response: ServerResponse, { status, body, headers }: Reply, common: Call['headers']): void {
  if (body !== undefined) {
    common['Content-Type'] = 'application/json; charset=utf-8';
    common['Content-Length'] = Buffer.byteLength(body);
  }
  response.writeHead(status, headers ? { ...common, ...headers } : common);
  response.end(body);
}

export type Handler = (request: IncomingMessage, response: ServerResponse, params?: Call['params']) => void;

/** What every request goes through: an id, load shedding, error mapping, the access log, metrics and a span. */
export function requestPipeline(log: Log, maxInFlight: number) {
  let inFlight = 0;
  let draining = false;
  let refusals = { second: 0, count: 0 };

  /** Clients that retry at once would spend the whole CPU on being refused, so past a rate their 503s wait a moment. */
  function isStorm(): boolean {
    const second = Math.floor(Date.now() / 1000);
    if (refusals.second !== second) refusals = { second, count: 0 };
    return ++refusals.count > PROMPT_REFUSALS_PER_SECOND;
  }

  async function handle(
    name: string,
    route: Route,
    request: IncomingMessage,
    response: ServerResponse,
    params: Call['params'],
  ) {
    const startedMs = performance.now();
    const { url = '', method, headers } = request;
    const offered = headers['x-request-id'];
    const request_id =
      typeof offered === 'string' && /^[\w-]{1,64}$/.test(offered) && !offered.includes('assay_')
        ? offered
        : randomUUID();
    const mark = url.indexOf('?');
    const call: Call = {
      request,
      params,
      query: new URLSearchParams(mark < 0 ? '' : url.slice(mark + 1)),
      credential: () => bearerCredential(request),
      headers: { 'X-Request-Id': request_id, 'X-Content-Type-Options': 'nosniff', 'Cache-Control': 'no-store' },
    };

    let reply: Reply;
    let overloaded = false;
    try {
      if (++inFlight > maxInFlight) throw new Overloaded();
      reply = await route(call);
    } catch (error) {
      overloaded = error instanceof Overloaded;
      reply = replyTo(error, log, request_id);
    }
    inFlight--;
    if (overloaded && isStorm()) await sleep(STORM_PAUSE_MS);
    if (draining) call.headers.Connection = 'close';
    send(response, reply, call.headers);

    const { status } = reply;
    const ms = performance.now() - startedMs;
    requests.observe({ route: name, status }, ms / 1000);
    tracing
      .currentSpan()
      ?.setAttributes({ 'http.route': name, 'http.response.status_code': status, 'assay.request_id': request_id });
    log.info(
      { request_id, method, route: name, status, ms: Math.round(ms * 10) / 10, account_id: call.accountId },
      'request',
    );
  }

  return {
    /** From now on, every response asks its client to connect anew. */
    drain: () => void (draining = true),
    handler:
      (name: string, route: Route): Handler =>
      (request, response, params = {}) => {
        const parent = request.headers.traceparent as string | undefined;
        tracing
          .incoming(`${request.method} ${name}`, parent, () => handle(name, route, request, response, params))
          .catch((err: unknown) => {
            log.error({ err }, 'could not send a response');
            response.destroy();
          });
      },
  };
}

export type Pipeline = ReturnType<typeof requestPipeline>;
