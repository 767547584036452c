import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const ATTEMPTS = 5;
const IDLE_TIMEOUT_MS = 60_000;
const MAX_RETRY_AFTER_MS = 10 * 60_000;
/** NVD throttles with 403. */
const WORTH_RETRYING = new Set([403, 408, 429, 500, 502, 503, 504]);

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly retryAfterMs: number,
  ) {
    super(`HTTP ${status}`);
  }
}

export interface Fetching {
  signal: AbortSignal;
  /** The wait before the second attempt. It doubles with each further one. */
  retryMs: number;
  headers?: Record<string, string>;
}

/** Receives a body, in which every chunk is a sign of life. It throws to have the request made again. */
type Receive<Result> = (body: AsyncIterable<Uint8Array>, response: Response) => Promise<Result>;

async function attempt<Result>(url: URL, { signal, headers }: Fetching, receive: Receive<Result>): Promise<Result> {
  const stalled = new AbortController();
  const idle = setTimeout(() => stalled.abort(new Error('the server went silent')), IDLE_TIMEOUT_MS);
  const abort = () => stalled.abort();
  signal.addEventListener('abort', abort);
  try {
    signal.throwIfAborted();
    const response = await fetch(url, { signal: stalled.signal, headers: { 'user-agent': 'Assay', ...headers } });
    if (!response.ok && response.status !== 304)
      throw new HttpError(response.status, Number(response.headers.get('retry-after')) * 1000 || 0);
    return await receive(
      (async function* () {
        for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
          idle.refresh();
          yield chunk;
        }
      })(),
      response,
    );
  } finally {
    clearTimeout(idle);
    signal.removeEventListener('abort', abort);
    abort();
  }
}

export async function get<Result>(url: URL, fetching: Fetching, receive: Receive<Result>): Promise<Result> {
  for (let made = 1; ; made++) {
    try {
      return await attempt(url, fetching, receive);
    } catch (cause) {
      const final =
        made === ATTEMPTS ||
        fetching.signal.aborted ||
        (cause instanceof HttpError && !WORTH_RETRYING.has(cause.status));
      // The query may hold a mirror's token, so only the path is named.
      if (final) throw new Error(`GET ${url.origin}${url.pathname} failed`, { cause });
      const asked = cause instanceof HttpError ? Math.min(cause.retryAfterMs, MAX_RETRY_AFTER_MS) : 0;
      await sleep(Math.max(asked, fetching.retryMs * 2 ** (made - 1)), undefined, { signal: fetching.signal });
    }
  }
}

export const isNotFound = (error: unknown) =>
  error instanceof Error && error.cause instanceof HttpError && error.cause.status === 404;

/** Yields the downloaded file once and then removes it. Yields nothing when `etag` is still current. */
export async function* download(
  url: URL,
  fetching: Fetching,
  etag?: unknown,
): AsyncIterable<{ path: string; etag: string | null; name: string }> {
  const dir = await mkdtemp(join(tmpdir(), 'assay-feed-'));
  const path = join(dir, 'download');
  const headers = typeof etag === 'string' ? { 'if-none-match': etag } : undefined;
  try {
    const response = await get(url, { ...fetching, headers }, async (body, received) => {
      await pipeline(body, createWriteStream(path));
      return received;
    });
    if (response.status !== 304)
      yield { path, etag: response.headers.get('etag'), name: new URL(response.url).pathname };
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
