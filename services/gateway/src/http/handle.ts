import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { counter, histogram, Rejected, tracing, Unavailable, type Log } from '@assay/runtime';
import { Overloaded } from '../fairness/overloaded.ts';
import type { LimitSettings } from '../fairness/settings.ts';
import { openCapacity, Share } from '../fairness/share.ts';
import { bodyReader } from './body.ts';
import { bearerCredential, required } from './input.ts';
import { json, Refusal, type Call, type Reply, type Route } from './reply.ts';
import { CHUNK_BYTES, replySender } from './send.ts';

const RETRY_AFTER_S = 2;
const PROMPT_REFUSALS_PER_SECOND = 200;
const STORM_PAUSE_MS = 1000;
/** Refusals that come before the body is read. The body still arrives, and has to be dropped. */
const EARLY = new Set([401, 403, 410, 429]);
const hasBody = ({ request }: Call) => request.method === 'POST' || request.method === 'PUT';

const requests = histogram('assay_http_request_seconds', 'Time to answer an HTTP request', 'route', 'status');
const shed = counter('assay_http_shed_total', 'Requests turned away because the gateway was full');
const overShare = counter('assay_http_over_share_total', 'The same, by what the caller had its share of', 'resource');

function replyTo(error: unknown, log: Log, request_id: string): Reply {
  if (error instanceof Refusal) return { ...json({ detail: error.detail }, error.status), headers: error.headers };
  if (error instanceof Rejected) return json({ detail: error.message }, error.kind === 'too_large' ? 413 : 400);
  if (error instanceof Overloaded) {
    shed.inc();
    overShare.inc({ resource: error.resource });
  }
  if (error instanceof Unavailable)
    return { ...json({ detail: error.message }, 503), headers: { 'Retry-After': RETRY_AFTER_S } };
  log.error({ err: error, request_id }, 'a request failed');
  return json({ detail: `Internal error. It is safe to retry; if it persists, report request ${request_id}.` }, 500);
}

export type Handler = (request: IncomingMessage, response: ServerResponse, params?: Call['params']) => void;

/** What every request goes through: an id, its share of the capacity, error mapping, the access log, metrics and a span. */
export function requestPipeline(log: Log, limits: LimitSettings) {
  const capacity = openCapacity(limits);
  const speed = { stallMs: limits.CLIENT_STALL_SECONDS * 1000, minBytesPerSecond: limits.CLIENT_MIN_BYTES_PER_SECOND };
  const { send, cutOffAll } = replySender(log, speed, limits.ANSWER_TIMEOUT_SECONDS * 1000);
  let draining = false;
  let refusals = { second: 0, count: 0 };

  /** Clients that retry at once would spend the whole CPU on being refused, so past a rate their refusals wait a moment. */
  function isStorm(): boolean {
    const second = Math.floor(Date.now() / 1000);
    if (refusals.second !== second) refusals = { second, count: 0 };
    return ++refusals.count > PROMPT_REFUSALS_PER_SECOND;
  }

  async function replyFor(call: Call, route: Route, request_id: string): Promise<Reply> {
    const { share } = call;
    try {
      share.enter();
      const reply = await route(call);
      share.giveBack('checks');
      // Bytes are a billed answer, which has taken its room, or a file or the catalogue, which is held once for all.
      const { body = '' } = reply;
      if (body.length > CHUNK_BYTES) share.take('bytes', typeof body === 'string' ? body.length : 0);
      return reply;
    } catch (error) {
      share.leave();
      const reply = replyTo(error, log, request_id);
      if ((error instanceof Overloaded || (hasBody(call) && EARLY.has(reply.status))) && isStorm())
        await sleep(STORM_PAUSE_MS);
      return reply;
    }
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
    const credential = bearerCredential(request);
    const share = new Share(capacity, credential);
    const call: Call = {
      request,
      share,
      readBody: bodyReader(request, response, share, speed),
      params,
      query: new URLSearchParams(mark < 0 ? '' : url.slice(mark + 1)),
      credential: () => required(credential),
      headers: { 'X-Request-Id': request_id, 'X-Content-Type-Options': 'nosniff', 'Cache-Control': 'no-store' },
    };

    const reply = await replyFor(call, route, request_id);
    if (draining) call.headers.Connection = 'close';
    const ms = performance.now() - startedMs;
    try {
      await send(response, reply, call.headers);
    } finally {
      share.leave();
    }

    const { status } = reply;
    requests.observe({ route: name, status }, ms / 1000);
    tracing
      .currentSpan()
      ?.setAttributes({ 'http.route': name, 'http.response.status_code': status, 'assay.request_id': request_id });
    log.info(
      { request_id, method, route: name, status, ms: Math.round(ms * 10) / 10, account_id: share.accountId },
      'request',
    );
  }

  return {
    /** From now on, every response asks its client to connect anew. */
    drain: () => void (draining = true),
    cutOffAll,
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
