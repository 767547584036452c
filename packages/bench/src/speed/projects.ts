// Projects at a tenth of their number and at all of it, so that one run shows how the costs grow.
import { setTimeout as sleep } from 'node:timers/promises';
import { CLEARED_EVENT, EXPOSED_EVENT, MAX_PROJECT_COMPONENTS, type Exposure } from '@assay/api';
import { cycloneDx, purlOf, type Api, type Receiver } from '@assay/testing';
import { load, median, timed } from '../lib/load.ts';
import { cpuMs, residentMb } from '../lib/processes.ts';
import { CONNECTIONS, type Setting } from './setting.ts';
import { until } from './webhooks.ts';

const FEW = 10;
const UPLOADS_AT_ONCE = 2;
const PATH = '/projects';
const POLL_MS = 5;
const [WARM_UP_MS, BASELINE_MS, SETTLE_MS] = [2000, 4000, 500];
const [IN_ALL, IN_FEW] = ['bench-in-all', 'bench-in-few'];
/** The targets are for this many. */
const TARGET_PROJECTS = 1000;

/** Nearly every version is drawn anew, so projects share few answers. Each package is needed by an earlier one. */
function inventory({ draw }: Setting, components: number, at: number) {
  const marked = [IN_ALL, ...(at < FEW ? [IN_FEW] : [])].map((name) => purlOf('npm', name, '1.0.0'));
  const purls = [
    ...draw.installed(components - 1 - marked.length).map(([name, version]) => purlOf('npm', name, version)),
    ...marked,
  ];
  const needs = (first: number, count: number) => purls.slice(first, first + count).map((_, n) => `ref-${first + n}`);
  return cycloneDx(purls, {
    metadata: { component: { 'bom-ref': 'root', name: `project-${at}` } },
    dependencies: [
      { ref: 'root', dependsOn: needs(0, 30) },
      ...purls.map((_, n) => ({ ref: `ref-${n}`, dependsOn: needs(30 + 3 * n, 3) })),
    ],
  });
}

async function upload(setting: Setting, owner: Api, components: number, from: number, to: number): Promise<number[]> {
  const times: number[] = [];
  let next = from;
  async function client() {
    for (let at; (at = next++) < to;) {
      const body = JSON.stringify(inventory(setting, components, at));
      const startedMs = performance.now();
      const { status, body: answer } = await owner.send('PUT', `/v1/projects/project-${at}`, body);
      if (status !== 200) throw new Error(`An upload got ${status}: ${JSON.stringify(answer)}`);
      times.push(performance.now() - startedMs);
    }
  }
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, client));
  return times;
}

/** Makes the function that confirms or retracts a package, in turn, and times that to its last holder's webhook. */
function flipper({ stack }: Setting, receiver: Receiver) {
  const compromised = new Set<string>();
  return async (name: string, holders: number): Promise<number> => {
    const verb = compromised.delete(name) ? 'retracted' : (compromised.add(name), 'confirmed');
    receiver.received.length = 0;
    const startedMs = performance.now();
    await stack.nats.publish(`compromise.${verb}`, {
      ecosystem: 'npm',
      package: name,
      versions: ['1.0.0'],
      source: 'bench',
    });
    await until(() => receiver.received.length >= holders, POLL_MS);
    const told = new Set(receiver.at(PATH).map(({ payload }) => payload.project));
    if (told.size !== holders) throw new Error(`${told.size} projects were reported, and ${holders} hold ${name}`);
    return (receiver.received.at(-1)?.atMs ?? NaN) - startedMs;
  };
}

async function repeated(times: number, measure: () => Promise<number>): Promise<number[]> {
  const results = [];
  for (let n = 0; n < times; n++) results.push(await sleep(300).then(measure));
  return results;
}

/** One steady load of checks. Its rate during the change is compared with that just before and just after. */
async function rateDuring({ target, singles }: Setting, change: () => Promise<number>) {
  const answeredAtMs: number[] = [];
  const rateIn = (fromMs: number, toMs: number) =>
    (1000 * answeredAtMs.filter((atMs) => atMs >= fromMs && atMs < toMs).length) / (toMs - fromMs);
  async function measure() {
    await until(() => answeredAtMs.length > 0);
    await sleep(WARM_UP_MS + BASELINE_MS);
    const fromMs = performance.now();
    const ms = await change();
    await sleep(SETTLE_MS + BASELINE_MS);
    const endMs = performance.now();
    return {
      ms,
      during: rateIn(fromMs, fromMs + ms),
      alone: (rateIn(fromMs - BASELINE_MS, fromMs) + rateIn(endMs - BASELINE_MS, endMs)) / 2,
    };
  }
  const [requests, measured] = [singles(), measure()];
  const { failed } = await load(
    target,
    requests,
    CONNECTIONS,
    600,
    measured,
    (status) => status === 200 && answeredAtMs.push(performance.now()),
  );
  return { failed, ...(await measured) };
}

async function besideChecks(setting: Setting, change: () => Promise<number>, isTarget: boolean) {
  const { target, batches, board, rounds, seconds } = setting;
  // Until each name has been asked about once, its advisories are still read from PostgreSQL.
  for (let round = 0; round < 4; round++) await load(target, batches(), CONNECTIONS, seconds);
  const runs: Awaited<ReturnType<typeof rateDuring>>[] = [];
  for (let round = 0; round < 2 * rounds; round++) runs.push(await rateDuring(setting, change));
  const [during, alone] = [median(runs.map((run) => run.during)), median(runs.map((run) => run.alone))];
  board.ratio('  checks meanwhile, against alone', during, alone, 'a second', isTarget ? ['>=', 0.8] : undefined);
  board.list(
    '    each round',
    runs.map((run, at) => [`#${at + 1}`, run.during / run.alone]),
    'times',
  );
  board.figure(
    '  failed checks',
    runs.reduce((sum, { failed }) => sum + failed, 0),
    '',
    ['<=', 0],
  );
  board.figure(
    '  all webhooks beside those checks, slowest',
    Math.max(...runs.map(({ ms }) => ms)),
    'ms',
    isTarget ? ['<=', 10_000] : undefined,
  );
}

export async function projects(setting: Setting, receiver: Receiver, count: number, components: number): Promise<void> {
  const { stack, board, rounds } = setting;
  // One account with one endpoint, which is the slowest case for deliveries and for exposure.
  const owner = await stack.account('platform');
  const subscription = {
    url: receiver.url + PATH,
    secret: 'the benchmark secret',
    events: [EXPOSED_EVENT, CLEARED_EVENT],
  };
  await owner.post('/v1/webhooks', subscription);
  const flip = flipper(setting, receiver);
  const pids = Object.entries(stack.supervisor.pids);

  async function timeGet(path: string, rows?: number): Promise<number> {
    const startedMs = performance.now();
    const response = await fetch(stack.url + path, { headers: { authorization: `Bearer ${owner.api_key}` } });
    const body = (await response.json()) as Exposure;
    if (!response.ok || (rows !== undefined && body.projects.length !== rows))
      throw new Error(`${path} gave a wrong answer`);
    return performance.now() - startedMs;
  }

  let stored = 0;
  for (const size of [Math.max(FEW, Math.floor(count / 10)), count]) {
    const goal = (most: number): ['<=', number] | undefined => (size === TARGET_PROJECTS ? ['<=', most] : undefined);
    const uploads = await upload(setting, owner, components, stored, size);
    stored = size;
    board.figure(`${size} projects of ${components} components: an upload, median`, median(uploads), 'ms');

    const few = await repeated(10, () => flip(IN_FEW, FEW));
    board.figure(`  a package in ${FEW}, to their webhooks, median`, median(few), 'ms');
    board.figure('    slowest', Math.max(...few), 'ms', goal(1000));
    const before = pids.map(([, pid]) => cpuMs(pid));
    const all = await repeated(2 * rounds, () => flip(IN_ALL, size));
    board.figure('  a package in all, slowest', Math.max(...all), 'ms', goal(10_000));
    board.list(
      '    CPU for each project',
      pids.map(([name, pid], at) => [name, (cpuMs(pid) - (before[at] ?? 0)) / all.length / size]),
      'ms',
    );

    for (const [name, rows] of [
      [IN_FEW, FEW],
      [IN_ALL, Math.min(size, 10_000)],
    ] as const) {
      const times = await repeated(10, () => timeGet(`/v1/exposure?purl=pkg:npm/${name}`, rows));
      board.figure(`  exposure with ${rows} rows, slowest of 10`, Math.max(...times), 'ms', goal(100));
    }
    board.list(
      '  median',
      [
        ['the first 100 projects', median(await repeated(5, () => timeGet('/v1/projects')))],
        ['one project', median(await repeated(5, () => timeGet('/v1/projects/project-0')))],
      ],
      'ms',
    );
    const [disk] = await stack.sql<{ mb: number }>(
      `SELECT (sum(pg_total_relation_size(oid)) / 2 ^ 20)::float8 AS mb FROM pg_class WHERE relkind = 'r' AND relnamespace = 'projects'::regnamespace`,
    );
    board.figure('  on disk', disk?.mb ?? NaN, 'MB');
    if (size === count) await besideChecks(setting, () => flip(IN_ALL, size), size === TARGET_PROJECTS);
    board.figure("  the service's peak", residentMb(stack.supervisor.pids.projects, 'VmHWM'), 'MB', ['<=', 512]);
  }
  if (count > TARGET_PROJECTS) return;
  const installed = Array.from({ length: MAX_PROJECT_COMPONENTS / 1000 }, () => setting.draw.installed(1000)).flat();
  const largest = JSON.stringify(cycloneDx(installed.map(([name, version]) => purlOf('npm', name, version))));
  const startedMs = performance.now();
  const { status } = await owner.send('PUT', '/v1/projects/largest', largest);
  board.figure(
    `  an upload of ${MAX_PROJECT_COMPONENTS} components, status ${status}`,
    performance.now() - startedMs,
    'ms',
  );
  board.figure('  rebuilding them from the log', await timed(() => stack.cli('rebuild', 'projects')), 'ms');
  board.figure("  the service's peak", residentMb(stack.supervisor.pids.projects, 'VmHWM'), 'MB', ['<=', 512]);
}
