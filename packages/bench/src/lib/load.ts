import { request } from 'node:http';
import type { RawHead } from '@assay/testing';
import autocannon from 'autocannon';
import type { NamedCheck } from './workload.ts';

export interface Target {
  url: string;
  key: string;
}

/** A POST of the body, or else a GET. It resolves when the whole answer has arrived, with status 0 if it does not. */
export const send = ({ url, key }: Target, path: string, body?: Buffer) =>
  new Promise<RawHead>((resolve) => {
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const end = (status = 0, retryAfter = false) => resolve({ status, retryAfter });
    request(url + path, { method: body ? 'POST' : 'GET', headers, signal: AbortSignal.timeout(60_000) }, (response) =>
      response
        .resume()
        .once('error', () => end())
        .once('end', () => end(response.statusCode, 'retry-after' in response.headers)),
    )
      .on('error', () => end())
      .end(body);
  });

export const quantile = (values: number[], share: number) =>
  Float64Array.from(values).sort()[Math.floor(values.length * share)] ?? NaN;
export const median = (values: number[]) => quantile(values, 0.5);

export const singleRequests = (items: NamedCheck[]): autocannon.Request[] =>
  items.map(({ product, version, ecosystem }) => ({
    method: 'GET',
    path: `/v1/check?${new URLSearchParams({ product, version, ...(ecosystem && { ecosystem }) }).toString()}`,
  }));

export const batchRequests = (items: NamedCheck[]): autocannon.Request[] =>
  Array.from({ length: items.length / 100 }, (_, at) => ({
    method: 'POST',
    path: '/v1/check/batch',
    body: JSON.stringify({ items: items.slice(at * 100, at * 100 + 100) }),
  }));

/** Each connection goes round its own share of the requests, until the time is up or `until` resolves. */
export async function load(
  { url, key }: Target,
  requests: autocannon.Request[],
  connections: number,
  seconds: number,
  until?: Promise<unknown>,
  onAnswer?: (status: number) => void,
) {
  const latencies: number[] = [];
  const statuses = new Map<number, number>();
  const share = Math.ceil(requests.length / connections);
  const headers = { authorization: `Bearer ${key}`, ...(requests[0]?.body && { 'content-type': 'application/json' }) };
  let [next, firstMs, lastMs] = [0, 0, 0];
  const setupClient = (client: autocannon.Client) => {
    const start = (share * next++) % requests.length;
    client.setRequests(requests.slice(start, start + share).map((request) => ({ ...request })));
  };

  const { errors } = await new Promise<autocannon.Result>((resolve, reject) => {
    const instance = autocannon(
      { url, connections, duration: seconds, timeout: 30, headers, setupClient },
      (error: Error | null, result) => (error ? reject(error) : resolve(result)),
    );
    instance.on('response', (_client, status, _bytes, ms) => {
      lastMs = performance.now();
      onAnswer?.(status);
      firstMs ||= lastMs;
      statuses.set(status, (statuses.get(status) ?? 0) + 1);
      // A connection's first request also waited for the load generator to prepare the others.
      if (status === 200 && lastMs - ms > firstMs) latencies.push(ms);
    });
    void until?.finally(() => instance.stop());
  });
  const answered = statuses.get(200) ?? 0;
  const failed = errors + [...statuses.values()].reduce((sum, count) => sum + count, 0) - answered;
  return {
    answered,
    failed,
    shed: statuses.get(503) ?? 0,
    perSecond: answered / ((lastMs - firstMs) / 1000),
    p50: median(latencies),
    p99: quantile(latencies, 0.99),
  };
}

export type Load = Awaited<ReturnType<typeof load>>;

/** Runs the contenders in turn, round after round, so that a change in the machine's speed hits them all. */
export async function alternate<Name extends string, Result>(
  rounds: number,
  contenders: Record<Name, () => Promise<Result>>,
) {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Name, Result[]>;
  // The order turns round each time, so that no contender always runs in the wake of another.
  for (let round = 0; round < rounds; round++, names.reverse())
    for (const name of names) results[name].push(await contenders[name]());
  return results;
}

export const medianOf = (loads: Load[], field: keyof Load) => median(loads.map((result) => result[field]));
export const failuresIn = (loads: Load[]) => loads.reduce((sum, { failed }) => sum + failed, 0);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now();
  await work();
  return performance.now() - startedMs;
}
