import type { Endpoint } from '@assay/api';
import type { AssayError } from './error.ts';

/** The waits between attempts, unless the server names one. */
const WAITS_MS = [250, 500, 1000];
const MAX_WAIT_MS = 61_000;

/** The request never left this machine. */
const NOT_SENT = ['ECONNREFUSED', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

function wasNotSent(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return NOT_SENT.includes((error as NodeJS.ErrnoException).code ?? '') || wasNotSent(error.cause);
}

/** A request whose answer was lost may have been billed or carried out, so only a free one that reads is repeated. */
function mayRepeat({ method, billed }: Endpoint, { status, cause }: AssayError): boolean {
  const isFreeRead = method === 'GET' && !billed;
  if (status === undefined) return isFreeRead || wasNotSent(cause);
  if (status === 429 || status === 503) return true;
  return isFreeRead && status >= 500;
}

/** `Retry-After` is a number of seconds or a date. */
function askedWaitMs(retryAfter: string, nowMs: number): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - nowMs;
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

export interface Failure {
  error: AssayError;
  retryAfter?: string | null;
}

/** How long to wait before trying again, or undefined to give up. */
export function waitAfter({ error, retryAfter }: Failure, endpoint: Endpoint, retries: number, nowMs: number) {
  if (retries >= WAITS_MS.length || !mayRepeat(endpoint, error)) return undefined;
  const ms = askedWaitMs(retryAfter ?? '', nowMs) ?? WAITS_MS[retries] ?? 0;
  return ms <= MAX_WAIT_MS ? ms : undefined;
}
