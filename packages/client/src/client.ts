import { setTimeout as sleep } from 'node:timers/promises';
import {
  ENDPOINTS,
  ErrorBody,
  RetiredKey,
  type Component,
  type Endpoint,
  type EndpointId,
  type RequestOf,
  type ResponseOf,
  type SbomRow,
} from '@assay/api';
import { z } from 'zod';
import { withOpenEnums } from './open-enums.ts';
import { splitIntoSboms } from './split.ts';

const ATTEMPTS = 4;
const MAX_WAIT_S = 61;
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

const reasonIn = (json: unknown) =>
  ErrorBody.safeParse(json).data?.detail ??
  RetiredKey.safeParse(json).data?.detail.message ??
  'that is not an answer from Assay';

interface Options {
  url: string;
  apiKey: string;
  /** Takes the place of the global `fetch`, for example to go through a proxy. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export function createClient({ url, apiKey, fetch = globalThis.fetch }: Options) {
  /** Tries again when `Retry-After` asks for a short wait. Such responses are never billed. */
  async function send(endpoint: Endpoint, parts: Parts): Promise<unknown> {
    const { method, upload, ok } = endpoint;
    const schema = ok.schema ? withOpenEnums(ok.schema) : z.undefined();
    const body = parts.upload ?? (parts.body === undefined ? undefined : JSON.stringify(parts.body));
    const headers = {
      authorization: `Bearer ${apiKey}`,
      ...(body && { 'content-type': upload?.types[0] ?? 'application/json' }),
    };
    for (let attempt = 1; ; attempt++) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(url + targetOf(endpoint, parts), { method, headers, body, signal }).catch(
        (cause: unknown) => {
          throw new Error(`Cannot reach ${url}`, { cause });
        },
      );
      const json: unknown = await response.json().catch(() => undefined);
      const parsed = schema.safeParse(json);
      if (response.ok && parsed.success) return parsed.data;

      const waitS = Number(response.headers.get('retry-after') ?? NaN);
      if (attempt === ATTEMPTS || !(waitS <= MAX_WAIT_S))
        throw new Error(`${url} answered ${response.status}: ${reasonIn(json)}`);
      await sleep(waitS * 1000);
    }
  }

  /** Calls an endpoint. Enumerated fields of the response may hold values that their types do not list yet. */
  const call = <Id extends EndpointId>(id: Id, request: RequestOf<Id, 'input'> & Pick<Parts, 'upload'>) =>
    send(ENDPOINTS[id], request) as Promise<ResponseOf<Id>>;

  return {
    call,

    /** Checks any number of components, in as many requests as that takes. Returns a row for each, in order. */
    async checkComponents(components: Component[], { include }: { include?: 'cves' } = {}): Promise<SbomRow[]> {
      const rows: SbomRow[] = [];
      for (const upload of splitIntoSboms(components))
        rows.push(...(await call('checkSbom', { query: { coverage: 'all', include }, upload })).results);
      if (rows.length !== components.length)
        throw new Error(`The server answered for ${rows.length} of ${components.length} components`);
      return rows;
    },
  };
}
