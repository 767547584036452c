import { ENDPOINTS, ErrorBody, RetiredKey, type Endpoint } from '@assay/api';
import { conformsTo } from './conformance.ts';
import { AssayError } from './error.ts';
import { waitAfter, type Failure } from './retry.ts';
import type { Responses } from './shapes.ts';
import { sbomOf, splitIntoBatches, splitIntoSboms } from './split.ts';
import type { Client, ClientOptions } from './types.ts';

const TIMEOUT_MS = 60_000;

type Parameters = Record<string, string | number | undefined>;

interface Parts {
  params?: Parameters;
  query?: Parameters;
  body?: unknown;
  upload?: string;
}

function targetOf({ path }: Endpoint, { params = {}, query = {} }: Parts): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  const filled = path.replace(/{(\w+)}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
  return search.size > 0 ? `${filled}?${search.toString()}` : filled;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const reasonIn = (json: unknown) =>
  ErrorBody.safeParse(json).data?.detail ??
  RetiredKey.safeParse(json).data?.detail.message ??
  'that is not an answer from Assay';

export function createClient(options: ClientOptions): Client {
  const { fetch = globalThis.fetch } = options;
  const url = options.url.replace(/\/+$/, '');
  const apiKey = options.apiKey.trim();
  // `fetch` would repeat the key in its own error.
  if (/[^\x21-\x7e]/.test(apiKey)) throw new TypeError('apiKey holds characters that no API key has');

  async function attempt(endpoint: Endpoint, parts: Parts): Promise<{ answer: unknown } | Failure> {
    const body = parts.upload ?? (parts.body === undefined ? undefined : JSON.stringify(parts.body));
    const headers = {
      authorization: `Bearer ${apiKey}`,
      ...(body && { 'content-type': endpoint.upload?.types[0] ?? 'application/json' }),
    };
    const init = { method: endpoint.method, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) };
    let response, json;
    try {
      response = await fetch(url + targetOf(endpoint, parts), init);
      json = jsonIn(await response.text());
    } catch (cause) {
      return { error: new AssayError(url, { cause }) };
    }
    const { status } = response;
    const { ok } = endpoint;
    if (status === ok.status && (!ok.schema || conformsTo(ok.schema)(json))) return { answer: json };
    const error = new AssayError(url, { status, detail: reasonIn(json) });
    return { error, retryAfter: response.headers.get('retry-after') };
  }

  const call: Client['call'] = async (id, request) => {
    for (let retries = 0; ; retries++) {
      const outcome = await attempt(ENDPOINTS[id], request);
      if ('answer' in outcome) return outcome.answer as Responses[typeof id];
      const waitMs = waitAfter(outcome, ENDPOINTS[id], retries, Date.now());
      if (waitMs === undefined) throw outcome.error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  };

  /** Rows are matched to what was asked by their place, so a missing one would shift every verdict after it. */
  async function inPieces<Asked, Row>(pieces: Iterable<Asked[]>, ask: (piece: Asked[]) => Promise<{ results: Row[] }>) {
    const rows: Row[] = [];
    for (const piece of pieces) {
      const { results } = await ask(piece);
      if (results.length !== piece.length)
        throw new AssayError(url, { status: 200, detail: `${results.length} rows came for ${piece.length} packages` });
      rows.push(...results);
    }
    return rows;
  }

  return {
    call,
    checkItems: (items, { include } = {}) =>
      inPieces(splitIntoBatches(items), (batch) => call('checkBatch', { query: { include }, body: { items: batch } })),
    checkComponents: (components, { include } = {}) =>
      inPieces(splitIntoSboms(components), (entries) =>
        call('checkSbom', { query: { coverage: 'all', include }, upload: sbomOf(entries) }),
      ),
  };
}
