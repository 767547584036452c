import { setTimeout as sleep } from 'node:timers/promises';
import { cycloneDx } from '@assay/testing';
import { send, type Target } from '../lib/load.ts';

const items = ['log4j 2.14.1', 'minimist 1.2.5', 'debug 4.4.2', 'lodash 4.17.21'].map((item) => {
  const [product, version] = item.split(' ');
  return { product, version };
});
const purls = Array.from({ length: 50 }, (_, at) => `pkg:npm/minimist@1.${at}.0`);

/** Each kind goes round on a connection of its own, with a pause after every answer. */
const KINDS = {
  checks: { calls: 1, pauseMs: 5, path: '/v1/check?product=log4j&version=2.14.1', body: undefined },
  batches: { calls: 4, pauseMs: 20, path: '/v1/check/batch', body: Buffer.from(JSON.stringify({ items })) },
  SBOMs: { calls: 50, pauseMs: 20, path: '/v1/sbom', body: Buffer.from(JSON.stringify(cycloneDx(purls))) },
};
export const KIND_NAMES = Object.keys(KINDS);

export interface Sample {
  kind: string;
  /** When it was sent, counted from the start of the watch. */
  atMs: number;
  ms: number;
  /** 0 unless it was answered. */
  calls: number;
}

/** An ordinary account, which goes about its work for so long and times every request. */
export async function bystand(target: Target, seconds: number): Promise<Sample[]> {
  const startedMs = performance.now();
  const now = () => performance.now() - startedMs;
  const samples: Sample[] = [];
  const loops = Object.entries(KINDS).map(async ([kind, { calls, pauseMs, path, body }]) => {
    for (let atMs = now(); atMs < seconds * 1000; atMs = now()) {
      const { status } = await send(target, path, body);
      samples.push({ kind, atMs, ms: now() - atMs, calls: status === 200 ? calls : 0 });
      await sleep(pauseMs);
    }
  });
  await Promise.all(loops);
  return samples;
}
