import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { assertReady } from '@assay/stack';
import type { Answer, Api } from './api.ts';
import { cycloneDx } from './fixtures.ts';
import type { Receiver } from './receiver.ts';
import type { TestStack } from './stack.ts';
import { eventually } from './wait.ts';

const CLIENTS = 8;
const MAX_ROUNDS = 50_000;
const PACKAGE = 'under-mixed-load';

const items = [
  { product: 'log4j', version: '2.14.1' },
  { product: 'lodash', version: '4.17.21' },
  { product: 'debug', version: '4.4.2' },
];
const REQUESTS: { calls: number; send: (api: Api) => Promise<Answer<unknown>> }[] = [
  ...items.map((item) => ({
    calls: 1,
    send: (api: Api) => api.get(`/v1/check?${new URLSearchParams(item).toString()}`),
  })),
  { calls: 3, send: (api) => api.post('/v1/check/batch?include=cves', { items }) },
  { calls: 2, send: (api) => api.post('/v1/sbom', cycloneDx(['pkg:npm/minimist@1.2.5', 'pkg:deb/debian/curl@8'])) },
  { calls: 0, send: (api) => api.get('/v1/cve/CVE-2021-44228') },
];

/** A replica that is behind on events says `unknown` in the place of `allow`, which is no wrong answer. */
function asIfCurrent(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { note, ...result } = value as { note?: string };
  return note?.startsWith('Assay is behind') ? { ...result, verdict: 'allow' } : value;
}

const timeless = (body: unknown): unknown =>
  JSON.parse(JSON.stringify(body, (key, value: unknown) => (/^last_/.test(key) ? undefined : asIfCurrent(value))));

/**
 * Keeps checks, batches, SBOMs, subscription look-ups and compromise events going until `finish`, which then accounts
 * for every one. Like a load balancer, it sends only to gateways that are ready. An answer is right when it equals the
 * one given before any fault.
 */
export async function mixedLoad(stack: TestStack, receiver: Receiver) {
  const payer = await stack.account('platform');
  const subscriber = await stack.account('platform_starter');
  await subscriber.post('/v1/webhooks', { url: `${receiver.url}/mixed`, secret: 'a secret for the mixed load' });
  const requests = [...REQUESTS, { calls: 0, send: (api: Api) => subscriber.at(api.url).get('/v1/webhooks') }];
  const expected = await Promise.all(requests.map(async ({ send }) => timeless((await send(stack.api)).body)));

  const count = {
    answered: 0,
    answeredCalls: 0,
    unavailable: 0,
    broken: 0,
    brokenCalls: 0,
    wrong: 0,
    hung: 0,
    slowestMs: 0,
  };
  const acknowledged: string[] = [];
  const faults = new Set<string>();
  let ready = stack.urls;
  let running = true;
  const repeat = async (pauseMs: number, work: (round: number) => Promise<unknown>) => {
    for (let round = 0; running && round < MAX_ROUNDS; round++) await work(round).then(() => sleep(pauseMs));
  };

  async function request(turn: number): Promise<void> {
    const kind = turn % requests.length;
    const { calls, send } = requests[kind] as (typeof requests)[number];
    const startedMs = performance.now();
    try {
      const { status, body } = await send(payer.at(ready[turn % ready.length] ?? stack.url));
      if (status !== 200) faults.add(`${status} ${JSON.stringify(body)}`);
      if (status === 503) count.unavailable++;
      else if (status === 200 && isDeepStrictEqual(timeless(body), expected[kind])) count.answered++;
      else count.wrong++;
      if (status === 200) count.answeredCalls += calls;
    } catch (error) {
      const { name, cause, message } = error as Error & { cause?: { code?: string } };
      faults.add(cause?.code ?? message);
      count[name === 'TimeoutError' ? 'hung' : name === 'TypeError' ? 'broken' : 'wrong']++;
      if (cause?.code !== 'ECONNREFUSED') count.brokenCalls += calls;
    }
    count.slowestMs = Math.max(count.slowestMs, Math.round(performance.now() - startedMs));
  }

  const loops = Promise.all([
    ...Array.from({ length: CLIENTS }, (_, client) => repeat(20, (round) => request(round + client))),
    repeat(50, async () => {
      const probes = await Promise.allSettled(
        stack.urls.map((_, at) => assertReady(stack.metrics_ports[at === 0 ? 'gateway' : `gateway-${at + 1}`] ?? 0)),
      );
      ready = stack.urls.filter((_, at) => probes[at]?.status === 'fulfilled');
    }),
    repeat(100, (round) =>
      stack.nats
        .publish('compromise.confirmed', {
          ecosystem: 'npm',
          package: PACKAGE,
          versions: [`1.0.${round}`],
          source: 'load',
        })
        .then(
          () => acknowledged.push(`1.0.${round}`),
          () => {},
        ),
    ),
  ]);

  async function outstanding() {
    const delivered = new Map<string, Set<unknown>>();
    for (const { payload, headers } of receiver.at('/mixed')) {
      delivered.set(payload.version, (delivered.get(payload.version) ?? new Set()).add(headers['x-service-delivery']));
    }
    let notServed = 0;
    for (const version of acknowledged)
      notServed += Number((await stack.api.check(PACKAGE, version)).verdict !== 'block');
    const billed = (await payer.usage()).account_calls_this_month;
    const open = await stack.sql('SELECT FROM metering.reservations WHERE closed_at IS NULL AND account_id = $1', [
      payer.account_id,
    ]);
    return {
      billed,
      problems: {
        wrong: count.wrong,
        hung: count.hung,
        notServed,
        notDelivered: acknowledged.filter((version) => !delivered.has(version)).length,
        deliveredUnderTwoIds: [...delivered.values()].filter((ids) => ids.size > 1).length,
        unbilledCalls: Math.max(0, count.answeredCalls - billed),
        overbilledCalls: Math.max(0, billed - count.answeredCalls - count.brokenCalls),
        openReservations: open.length,
      },
    };
  }

  return {
    /** Resolves when requests are being answered and events acknowledged again. */
    async flowing(answers = 60): Promise<void> {
      const [answered, events] = [count.answered, acknowledged.length];
      await eventually(() => {
        if (count.answered < answered + answers || acknowledged.length < events + 2)
          throw new Error(`The stack has not recovered: ${[...faults].join('; ')}`);
      }, 90_000);
    },

    /** Every count in `problems` should be 0. It waits up to a minute for that, since leases and reservations expire. */
    async finish() {
      running = false;
      await loops;
      let result = await eventually(outstanding);
      for (
        const deadline = Date.now() + 60_000;
        Object.values(result.problems).some(Boolean) && Date.now() < deadline;
        await sleep(1000)
      ) {
        result = await eventually(outstanding);
      }
      return { ...count, acknowledged: acknowledged.length, faults: [...faults], ...result };
    },
  };
}
