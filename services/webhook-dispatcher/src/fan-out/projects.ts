// A project's event goes to its own account alone, and there to the subscriptions that ask for it.
import { CLEARED_EVENT } from '@assay/api';
import type { Received } from '@assay/bus';
import type { ProjectChanged } from '@assay/contracts';
import type { Addressed } from '@assay/event-store';
import { tracing } from '@assay/runtime';
import { executeOnDeliveries } from '../deliveries/commands.ts';
import type { DeliveryCommand } from '../deliveries/decider.ts';
import { serialize } from '../deliveries/payload.ts';
import type { Store } from '../store.ts';
import { uuidOf } from './plan.ts';

/** One compromise can concern thousands of projects, and those must not hold up the next compromise's own webhook. */
const LANE = 1;

interface Subscriber {
  id: string;
  account_id: string;
  events: string[];
  created_at: Date;
}

function deliveriesOf(received: Received<ProjectChanged>, subscribers: Subscriber[]): Addressed<DeliveryCommand>[] {
  const { id, time, account_id, report } = received.event;
  const order = {
    package: `project:${report.project}`,
    retraction: report.event === CLEARED_EVENT,
    reported_us: received.brokerTimeUs,
  };
  return subscribers
    .filter(
      (each) =>
        each.account_id === account_id && each.events.includes(report.event) && each.created_at <= new Date(time),
    )
    .map(({ id: subscription_id }) => ({
      stream: uuidOf([subscription_id, id]),
      command: {
        type: 'Queue',
        subscription_id,
        body: serialize(report),
        lane: LANE,
        traceparent: tracing.traceparent(),
        ...order,
      },
    }));
}

export const queueProjectChanges = (store: Store, changes: Received<ProjectChanged>[]): Promise<unknown> =>
  store.transact(async (sql) => {
    // The lock keeps a subscription from being deleted while something is queued for it.
    const subscribers = await sql.query<Subscriber>(
      'SELECT id, account_id, events, created_at FROM subscriptions WHERE account_id = ANY($1) AND deleted_at IS NULL FOR SHARE',
      [[...new Set(changes.map(({ event }) => event.account_id))]],
    );
    return executeOnDeliveries(
      store,
      sql,
      changes.flatMap((change) => deliveriesOf(change, subscribers)),
    );
  });
