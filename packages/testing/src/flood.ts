import type { CheckResult } from '@assay/api';
import type { Api } from './api.ts';
import type { TestStack } from './stack.ts';

const UNTIDY = [
  { advisory_url: '' },
  { ecosystem: 'NPM', advisory_url: '', compromised_at: '2025-09-08' },
  { ecosystem: ' npm ', malware_type: null, observed_at: 1757336400 },
  { advisory_url: 'see the report', description: '', removed_at: 'Mon, 08 Sep 2025 13:00:00 GMT' },
  { provenance: 'unknown', osv_id: '', source_published_at: '2025-09-08 13:00:00' },
];

/** One event for each of `count` packages, written as untidily as real pipelines write them. */
export const untidyEvents = (prefix: string, count: number, more: object = {}) =>
  Array.from({ length: count }, (_, n) => ({
    ecosystem: 'npm',
    package: `${prefix}-${n}`,
    versions: ['6.6.6', ' 6.6.7 '].slice(0, 1 + (n % 2)),
    source: 'ledger',
    osv_id: `LEDGER-${n}`,
    description: `Package ${n} sends the environment to a third party when it is installed.`,
    ...UNTIDY[n % UNTIDY.length],
    ...more,
  }));

/** Publishes each event as a message of its own, with `atOnce` acknowledgements outstanding. */
export async function publishAll({ nats }: TestStack, events: object[], atOnce = 100): Promise<void> {
  const waiting = events.values();
  const publisher = async () => {
    for (const event of waiting) await nats.publish('compromise.confirmed', event);
  };
  await Promise.all(Array.from({ length: atOnce }, publisher));
}

/** The results for up to 100 npm versions, or undefined when the service is unavailable. */
export async function checkBatch(api: Api, items: { product: string; version: string }[]) {
  const { status, body } = await api.post<{ results: { result: CheckResult | null }[] }>('/v1/check/batch', {
    items: items.map((item) => ({ ...item, ecosystem: 'npm' })),
  });
  return status === 200 ? body.results.map(({ result }) => result) : undefined;
}

/** How many of `untidyEvents` are not blocked. */
export async function countUnblocked(api: Api, events: { package: string }[]): Promise<number> {
  let blocked = 0;
  for (let at = 0; at < events.length; at += 100) {
    const items = events.slice(at, at + 100).map((event) => ({ product: event.package, version: '6.6.6' }));
    blocked += (await checkBatch(api, items))?.filter((result) => result?.verdict === 'block').length ?? 0;
  }
  return events.length - blocked;
}
