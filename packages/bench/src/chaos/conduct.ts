// The ways in which a neighbour misbehaves. Each goes on while `running`, and notes every answer that it gets.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { cycloneDx, kernels, purlOf, rawPost, type RawHead } from '@assay/testing';
import { npmHighImpact } from 'npm-high-impact';
import { send, type Target } from '../lib/load.ts';

const MAX_ROUNDS = 100_000;

export interface Neighbour extends Target {
  running: () => boolean;
  stopped: Promise<unknown>;
  note: (answer: RawHead, calls: number) => void;
}

const times = <Result>(count: number, work: (at: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, at) => work(at)));

/** It never waits as `Retry-After` asks. */
async function again({ running }: Neighbour, work: () => Promise<unknown>): Promise<void> {
  for (let round = 0; running() && round < MAX_ROUNDS; round++) await work();
}

const hammer = (neighbour: Neighbour, connections: number, path: string, body: Buffer | undefined, calls: number) =>
  times(connections, () => again(neighbour, async () => neighbour.note(await send(neighbour, path, body), calls)));

/** Opens the connections and leaves them alone. At the end it looks at what each was answered. */
async function leaveOpen(
  neighbour: Neighbour,
  count: number,
  calls: number,
  open: (at: number) => ReturnType<typeof rawPost>,
) {
  const posts = await times(count, open);
  await neighbour.stopped;
  for (const { head, socket } of posts) {
    neighbour.note(await head(), calls);
    socket.destroy();
  }
}

const asJson = (value: unknown) => Buffer.from(JSON.stringify(value));
const packages = (count: number) => npmHighImpact.slice(0, count).map((name) => purlOf('npm', name, '1.2.3'));
const kernelSbom = () => asJson(cycloneDx(kernels(2000).map(({ version }) => `pkg:generic/linux_kernel@${version}`)));

function bloatedSbom(): Buffer {
  const properties = Array<object>(Math.floor(3_900_000 / 30)).fill({ name: 'pad', value: 'xxxx' });
  return gzipSync(asJson(cycloneDx(packages(1), { properties })));
}

export const CONDUCT = {
  stallBatches: (neighbour) =>
    leaveOpen(neighbour, 1100, 0, (at) =>
      rawPost(`${neighbour.url}/v1/check/batch`, `assay_${at}`, '{"items":[', { length: 5000 }),
    ),

  stallSboms: (neighbour) =>
    leaveOpen(neighbour, 24, 0, () =>
      rawPost(`${neighbour.url}/v1/sbom`, neighbour.key, '{', { length: 4 * 1024 * 1024 }),
    ),

  /** 300 at a time, of which every second hangs up without waiting. */
  postBloated(neighbour) {
    const body = bloatedSbom();
    async function postOne(at: number): Promise<void> {
      const { head, socket } = await rawPost(`${neighbour.url}/v1/sbom`, neighbour.key, body);
      if (at % 2 === 0) neighbour.note(await head(), 1);
      socket.end().resume();
    }
    return again(neighbour, () => Promise.all([times(300, postOne), sleep(2000)]));
  },

  postSboms: (neighbour) => hammer(neighbour, 22, '/v1/sbom', asJson(cycloneDx(packages(2000))), 2000),

  neverRead(neighbour) {
    const body = asJson({ items: kernels(100) });
    return leaveOpen(neighbour, 40, 100, () =>
      rawPost(`${neighbour.url}/v1/check/batch?include=cves`, neighbour.key, body),
    );
  },

  postKernels: (neighbour) => hammer(neighbour, 8, '/v1/sbom', kernelSbom(), 2000),

  check: (neighbour) => hammer(neighbour, 64, '/v1/check?product=log4j&version=2.14.1', undefined, 1),
} satisfies Record<string, (neighbour: Neighbour) => Promise<unknown>>;
