import { randomUUID } from 'node:crypto';
import type { Addressed, Sql } from '@assay/event-store';
import { tracing } from '@assay/runtime';
import type { Store } from '../store.ts';
import { deliveryDecider, type DeliveryCommand } from './decider.ts';
import { lockDeliveries } from './projection.ts';

/** How many commands of a long run go into one statement. */
export const COMMANDS_PER_APPEND = 2000;

const load = (sql: Sql, commands: Addressed<DeliveryCommand>[]) =>
  lockDeliveries(
    sql,
    commands.map(({ stream }) => stream),
  );

export const executeOnDeliveries = (store: Store, sql: Sql, commands: Addressed<DeliveryCommand>[]) =>
  store.executeAll(sql, deliveryDecider, commands, { load });

export const newDelivery = (subscription_id: string, body: string): Addressed<DeliveryCommand> => ({
  stream: randomUUID(),
  command: { type: 'Queue', subscription_id, body, traceparent: tracing.traceparent() },
});

export async function cancelPending(store: Store, sql: Sql, subscriptionId: string): Promise<void> {
  const pending = await sql.query<{ id: string }>(
    `SELECT id FROM deliveries WHERE subscription_id = $1 AND status = 'pending' ORDER BY id FOR UPDATE`,
    [subscriptionId],
  );
  const commands = pending.map(({ id }) => ({ stream: id, command: { type: 'Cancel' as const } }));
  while (commands.length > 0) await executeOnDeliveries(store, sql, commands.splice(0, COMMANDS_PER_APPEND));
}
