// Uploads race compromises and retractions while processes are killed. What each subscriber heard must then add up to
// what a fresh scan finds.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { CLEARED_EVENT, EXPOSED_EVENT, Verdict, type Project, type SbomResponse } from '@assay/api';
import { CONSUMERS } from '@assay/contracts';
import {
  cycloneDx,
  eventually,
  testStack,
  webhookReceiver,
  type Api,
  type Receiver,
  type TestStack,
} from '@assay/testing';
import { seeded } from '../lib/random.ts';
import { chaosFeeds } from './feeds.ts';

const ACCOUNTS = 2;
const PROJECTS_EACH = 8;
const PACKAGES = 60;
const HELD = 8;
const MAX_ROUNDS = 20_000;
const CHURN_MS = 3000;
/** An upload whose gateway was killed ends within this. */
const REST_MS = 1500;
const VICTIMS = [
  'projects',
  'projects-2',
  'risk-query',
  'webhook-dispatcher',
  'nats',
  'projects',
  'postgres',
  'sbom',
  'risk-query-2',
  'gateway',
  'projects-2',
  'webhook-dispatcher-2',
  'metering',
  'projects projects-2',
  'risk-query risk-query-2',
];

const random = seeded(17);
const NAMES = Array.from({ length: PACKAGES }, (_, n) => `raced-${n}`);
const purlOf = (name: string) => `pkg:npm/${name}@1.0.0`;

interface Tracked {
  owner: Api;
  /** Its account's endpoint. */
  path: string;
  name: string;
  /** What the first upload answered. Webhooks tell of everything after that. */
  firstBlocked: string[];
  /** The last upload that was answered, and those after it, which may have been stored. */
  possible: string[][];
}

const drawInventory = () => random.shuffle(NAMES).slice(0, HELD).map(purlOf).sort();

/** Uploads, compromises and retractions. */
function churn(stack: TestStack) {
  const counts = { uploads: 0, refused: 0, broken: 0, reports: 0 };
  const workers: [pauseMs: number, work: () => Promise<unknown>][] = [];
  const repeat = (...worker: (typeof workers)[number]) => workers.push(worker);

  /** Runs `work` beside the churn, and resolves when both have ended. */
  async function beside(work: () => Promise<unknown>): Promise<void> {
    let running = true;
    const loops = workers.map(async ([pauseMs, step]) => {
      for (let round = 0; running && round < MAX_ROUNDS; round++)
        await sleep(pauseMs * 2 * random.next()).then(() => running && step());
    });
    await work().finally(() => (running = false));
    await Promise.all(loops);
  }

  const compromised = new Set<string>();
  repeat(60, async () => {
    // Most packages stay clean, so that projects go from one verdict to the other.
    const name = compromised.size >= 5 ? random.pick([...compromised]) : random.pick(NAMES);
    const verb = compromised.delete(name) ? 'retracted' : (compromised.add(name), 'confirmed');
    await eventually(() =>
      stack.nats.publish(`compromise.${verb}`, {
        ecosystem: 'npm',
        package: name,
        versions: ['1.0.0'],
        source: 'chaos',
      }),
    );
    counts.reports++;
  });

  async function add(owner: Api, path: string, name: string): Promise<Tracked> {
    const put = (purls: string[]) =>
      owner.at(random.pick(stack.urls)).send<Project>('PUT', `/v1/projects/${name}`, cycloneDx(purls));
    const first = drawInventory();
    const firstBlocked = (await put(first)).body.findings
      .filter(({ verdict }) => verdict === 'block')
      .map(({ purl }) => purl);
    const tracked = { owner, path, name, firstBlocked, possible: [first] };
    counts.uploads++;
    repeat(700, async () => {
      const purls = drawInventory();
      tracked.possible.push(purls);
      const { status } = await put(purls).catch(() => ({ status: 0 }));
      counts[status === 200 ? 'uploads' : status === 0 ? 'broken' : 'refused']++;
      if (status === 200) tracked.possible = [purls];
    });
    return tracked;
  }

  return { counts, add, beside };
}

/** What blocks a project by its webhooks alone, and how many of their findings told of no change. */
function asHeard({ path, name, firstBlocked }: Tracked, receiver: Receiver) {
  const [blocked, seen] = [new Set(firstBlocked), new Set<unknown>()];
  let senseless = 0;
  for (const { payload, headers } of receiver.at(path)) {
    if (payload.project !== name || seen.has(headers['x-service-delivery'])) continue;
    seen.add(headers['x-service-delivery']);
    for (const { purl } of payload.findings ?? []) {
      const isExposed = String(payload.event) === EXPOSED_EVENT;
      senseless += Number(blocked.has(purl) === isExposed);
      blocked[isExposed ? 'add' : 'delete'](purl);
    }
  }
  return { blocked: [...blocked].sort(), senseless };
}

/** Reading a project would evaluate it, so only its inventory is read until the webhooks agree with the scan. */
async function audit(tracked: Tracked, scanner: Api, receiver: Receiver) {
  const { owner, name, possible } = tracked;
  const { body: inventory } = await owner.get<{ components: { purl: string }[] }>(`/v1/projects/${name}/sbom`);
  const held = inventory.components.map(({ purl }) => purl).sort();
  const { summary, results } = (await scanner.post<SbomResponse>('/v1/sbom?coverage=all', cycloneDx(held))).body;
  const blocked = results.flatMap(({ purl, result }) => (result?.verdict === 'block' ? `${purl}` : []));
  const isTold = await eventually(
    () => isDeepStrictEqual(asHeard(tracked, receiver).blocked, blocked) || Promise.reject(new Error('not told')),
  ).catch(() => false);
  const { verdict } = (await owner.get<Project>(`/v1/projects/${name}`)).body;
  return {
    notAsUploaded: Number(!possible.some((purls) => isDeepStrictEqual(purls, held))),
    unreported: Number(!isTold),
    reportedWithoutChange: asHeard(tracked, receiver).senseless,
    wrongVerdict: Number(verdict !== Verdict.options.find((each) => summary.verdict_counts[each] > 0)),
  };
}

/** Returns whether the stack kept its promises. */
export async function projects(): Promise<boolean> {
  const receiver = await webhookReceiver();
  const stack = await testStack({
    feeds: await chaosFeeds(0),
    replicas: 2,
    env: { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '2' },
  });
  try {
    const racing = churn(stack);
    const [tracked, owners]: [Tracked[], Api[]] = [[], []];
    for (let account = 0; account < ACCOUNTS; account++) {
      const [owner, path] = [await stack.account('platform_starter'), `/account-${account}`];
      await owner.post('/v1/webhooks', {
        url: receiver.url + path,
        secret: 'a secret for the races',
        events: [EXPOSED_EVENT, CLEARED_EVENT],
      });
      owners.push(owner);
      await racing.beside(async () => {
        for (let n = 0; n < PROJECTS_EACH; n++) tracked.push(await racing.add(owner, path, `project-${account}-${n}`));
      });
    }
    const scanner = await stack.account('platform');
    const audits: Awaited<ReturnType<typeof audit>>[] = [];
    // A later upload would repair a change that was missed, so the churn rests for an audit after each kill.
    for (const names of VICTIMS) {
      await racing.beside(() =>
        sleep(CHURN_MS).then(() => Promise.all(names.split(' ').map((name) => stack.restart(name)))),
      );
      await eventually(() => stack.bus.caughtUp(CONSUMERS.incidents, 5000)).then(() => sleep(REST_MS));
      audits.push(...(await Promise.all(tracked.map((each) => eventually(() => audit(each, scanner, receiver))))));
      console.log(`kill ${names}: ${racing.counts.uploads} uploads and ${receiver.received.length} webhooks so far`);
    }

    const total = (name: keyof (typeof audits)[number]) => audits.reduce((sum, each) => sum + each[name], 0);
    const { uploads, broken } = racing.counts;
    let billed = 0;
    for (const owner of owners) billed += (await eventually(owner.usage)).account_calls_this_month;
    const causes = receiver.received.map(({ payload }) => payload.cause);
    const problems = {
      ...Object.fromEntries(
        (['notAsUploaded', 'unreported', 'reportedWithoutChange', 'wrongVerdict'] as const).map((name) => [
          name,
          total(name),
        ]),
      ),
      toAnotherAccount: receiver.received.filter(
        ({ path, payload }) => !tracked.some((each) => each.path === path && each.name === payload.project),
      ).length,
      wrongBill: billed < uploads * HELD || billed > (uploads + broken) * HELD,
      neverRaced: !causes.includes('risk') || !causes.includes('upload'),
    };
    console.log({ counts: { ...racing.counts, audits: audits.length, billed, webhooks: causes.length }, problems });
    return !Object.values(problems).some(Boolean);
  } finally {
    receiver.close();
    await stack.stop();
  }
}
