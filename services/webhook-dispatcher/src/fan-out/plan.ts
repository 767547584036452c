// Which deliveries a fan-out makes, and what they cost.
import { hash } from 'node:crypto';
import { RETRACTION_EVENT } from '@assay/api';
import { identityOf } from '@assay/domain';
import type { Addressed } from '@assay/event-store';
import type { DeliveryCommand } from '../deliveries/decider.ts';
import { LANES } from '../deliveries/events.ts';
import { serialize } from '../deliveries/payload.ts';
import type { FanOut } from './events.ts';

/** The most that one transaction queues. */
export const SLICE_BYTES = 2 * 1024 * 1024;
/** What a delivery's event and row take beside its body. */
const OVERHEAD_BYTES = 600;

export const countOf = ({ versions, subscriptions }: FanOut) => versions.length * subscriptions.length;

export function bytesEach({ report, versions }: FanOut): number {
  const longest = versions.reduce((found, version) => (version.length > found.length ? version : found), '');
  return OVERHEAD_BYTES + serialize({ ...report, version: longest }).length;
}

/** What deliveries about one package are ordered by. */
export const orderOf = ({ report, reported_us }: FanOut) => ({
  package: `${report.ecosystem}:${report.package}`,
  retraction: report.event === RETRACTION_EVENT,
  reported_us,
});

/** A version 8 UUID, so that a delivery which is queued twice is queued once. */
export const uuidOf = (parts: string[]) =>
  hash('sha256', JSON.stringify(parts)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

/**
 * The deliveries numbered `from` up to `to`, of those subscriptions that are `active`. Each of these says whether it
 * takes retractions.
 */
export function deliveriesOf(fanOut: FanOut, active: Map<string, boolean>, from = 0, to = countOf(fanOut)) {
  const { report, versions, subscriptions, cause, head_id, traceparent } = fanOut;
  const lane = LANES.findIndex((most) => versions.length <= most);
  const commands: Addressed<DeliveryCommand>[] = [];
  for (let at = from; at < to; at++) {
    const version = versions[Math.floor(at / subscriptions.length)] ?? '';
    const subscription_id = subscriptions[at % subscriptions.length] ?? '';
    if (!active.has(subscription_id)) continue;
    const body = serialize({ ...report, version });
    const order = active.get(subscription_id) ? orderOf(fanOut) : {};
    commands.push({
      stream: uuidOf([subscription_id, cause, identityOf(report.ecosystem, version)]),
      command: { type: 'Queue', subscription_id, body, head_id, lane, traceparent, ...order },
    });
  }
  return commands;
}
