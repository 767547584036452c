import type { CheckResult, Usage } from '@assay/api';

export interface Answer<Body> {
  status: number;
  headers: Headers;
  body: Body;
}

type Observer = (method: string, path: string, answer: Answer<unknown>) => void;

/** A small client of the HTTP API. `observe` sees every answer. */
export function apiClient(url: string, key: string | undefined, observe: Observer = () => {}) {
  async function send<Body>(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<Answer<Body>> {
    const response = await fetch(url + path, {
      method,
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body === undefined || typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    const text = await response.text();
    const answer = {
      status: response.status,
      headers: response.headers,
      body: (text ? JSON.parse(text) : undefined) as Body,
    };
    observe(method, path, answer);
    return answer;
  }

  async function ok<Body>(path: string): Promise<Body> {
    const { status, body } = await send<Body>('GET', path);
    if (status !== 200) throw new Error(`GET ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  return {
    url,
    key,
    send,
    get: <Body>(path: string, headers?: Record<string, string>) => send<Body>('GET', path, undefined, headers),
    post: <Body>(path: string, body: unknown, headers?: Record<string, string>) =>
      send<Body>('POST', path, body, headers),
    check: (product: string, version: string, more: Record<string, string> = {}) =>
      ok<CheckResult>(`/v1/check?${new URLSearchParams({ product, version, ...more }).toString()}`),
    usage: () => ok<Usage>('/v1/usage'),
    /** The same key at another gateway. */
    at: (other: string) => apiClient(other, key, observe),
  };
}

export type Api = ReturnType<typeof apiClient>;
