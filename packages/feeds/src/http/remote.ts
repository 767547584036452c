import { setTimeout as sleep } from 'node:timers/promises';
import { proxiedFetch } from '@assay/proxy';
import { messageOf } from '@assay/text';
import { parseAddress, type Target } from './address.ts';
import { BadBody, type Body } from './body.ts';

const ATTEMPTS = 5;
const SILENCE_MS = 60_000;
const MAX_RETRY_AFTER_MS = 10 * 60_000;
const MAX_REDIRECTS = 20;
const MAX_MESSAGE_LENGTH = 300;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** NVD throttles with 403. */
const TRANSIENT = new Set([403, 408, 429, 500, 502, 503, 504]);
/** A bucket that may not be listed answers 403 for a file that it lacks. */
const MISSING = new Set([403, 404]);

class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly retryAfterMs: number,
    explanation: string,
  ) {
    super(`HTTP ${status}${explanation && ` (${explanation})`}`);
  }
}

interface Options {
  /** The wait before the second attempt. It doubles with each further one. */
  retryMs: number;
  /** How long the server may send nothing. */
  silenceMs?: number;
  /** Secret headers. Like the address's credentials, they are sent to its origin alone. */
  keys?: Record<string, string>;
}

interface Request extends Target {
  signal: AbortSignal;
  etag?: string;
  /** The file need not exist, so a refusal is not tried again. See `isMissing`. */
  optional?: boolean;
}

interface Received {
  /** Every chunk is a sign of life. */
  body: Body;
  /** The request's `etag` is still current, and there is no body. */
  unchanged: boolean;
  etag: string | null;
  /** The file's name after any redirects. */
  name: string;
}

/** It throws to have the request made again. */
type Receive<Result> = (received: Received) => Promise<Result>;

function isWorthRetrying(error: unknown, { optional }: Request): boolean {
  if (!(error instanceof HttpError)) return true;
  if (optional && MISSING.has(error.status)) return false;
  // Cloudflare, which stands in front of NVD, reports a slow or absent origin as 52x.
  return TRANSIENT.has(error.status) || Math.floor(error.status / 10) === 52;
}

export const isMissing = (error: unknown) =>
  error instanceof Error && error.cause instanceof HttpError && MISSING.has(error.cause.status);

/** The server at a feed's address. None of its errors holds the address's credentials or query, or a key. */
export function remote(address: string, { retryMs, silenceMs = SILENCE_MS, keys }: Options) {
  const { urlOf, credentialsFor, redact } = parseAddress(address, keys);
  const fetch = proxiedFetch();

  /** Follows redirects itself, because `fetch` would take the keys along to any origin. */
  async function follow(first: URL, etag: string | undefined, signal: AbortSignal) {
    for (let [url, followed] = [first, 0]; followed <= MAX_REDIRECTS; followed++) {
      const headers = { 'user-agent': 'Assay', ...(etag && { 'if-none-match': etag }), ...credentialsFor(url) };
      const response = await fetch(url, { signal, headers, redirect: 'manual' });
      const location = REDIRECTS.has(response.status) && response.headers.get('location');
      if (!location) return { url, response };
      await response.body?.cancel();
      const next = URL.parse(location, url.href);
      if (!next || !/^https?:$/.test(next.protocol)) throw new Error('it redirects to no http or https address');
      next.username = next.password = '';
      url = next;
    }
    throw new Error('it redirects too often');
  }

  async function attempt<Result>(request: Request, receive: Receive<Result>): Promise<Result> {
    const stalled = new AbortController();
    const idle = setTimeout(() => stalled.abort(new Error('the server went silent')), silenceMs);
    const abort = () => stalled.abort();
    request.signal.addEventListener('abort', abort);
    try {
      request.signal.throwIfAborted();
      const { url, response } = await follow(urlOf(request), request.etag, stalled.signal);
      const { status, headers } = response;
      const unchanged = status === 304 && request.etag !== undefined;
      if (!response.ok && !unchanged) {
        // NVD says why in this header. A bad key, for one, is a 404.
        const explanation = redact(headers.get('message') ?? '').slice(0, MAX_MESSAGE_LENGTH);
        throw new HttpError(status, Number(headers.get('retry-after')) * 1000 || 0, explanation);
      }
      const body = (async function* () {
        for await (const chunk of (response.body ?? []) as Body) {
          idle.refresh();
          yield chunk;
        }
      })();
      const name = redact(url.pathname.split('/').at(-1) || url.host);
      return await receive({ body, unchanged, etag: headers.get('etag'), name });
    } finally {
      clearTimeout(idle);
      request.signal.removeEventListener('abort', abort);
      abort();
    }
  }

  return {
    async get<Result>(request: Request, receive: Receive<Result>): Promise<Result> {
      for (let made = 1; ; made++) {
        try {
          return await attempt(request, receive);
        } catch (error) {
          if (made === ATTEMPTS || request.signal.aborted || !isWorthRetrying(error, request)) {
            const { origin, pathname } = urlOf(request);
            const isOurs = error instanceof HttpError || error instanceof BadBody;
            const cause = isOurs ? error : new Error(redact(messageOf(error)));
            // eslint-disable-next-line preserve-caught-error -- a library's error may hold a secret
            throw new Error(`GET ${origin}${pathname} failed`, { cause });
          }
          const asked = error instanceof HttpError ? Math.min(error.retryAfterMs, MAX_RETRY_AFTER_MS) : 0;
          await sleep(Math.max(asked, retryMs * 2 ** (made - 1)), undefined, { signal: request.signal });
        }
      }
    },
  };
}

export type Remote = ReturnType<typeof remote>;
