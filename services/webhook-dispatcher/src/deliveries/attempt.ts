import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt } from '@assay/api';
import { coalesce, counter, Unavailable, type Log } from '@assay/runtime';
import type { Send } from '../egress/sender.ts';
import type { Store } from '../store.ts';
import type { SecretBox } from '../subscriptions/secrets.ts';
import { executeOnDeliveries } from './commands.ts';
import { succeeded } from './decider.ts';
import { LEASE_MS, type Leased } from './lease.ts';
import { signedHeaders } from './signature.ts';

const RECORD_RETRY_MS = 250;
/** Attempts that end within this time are recorded in one transaction. */
const GATHER_MS = 50;

const attempts = counter('assay_webhook_attempts_total', 'Attempts to deliver a webhook', 'outcome');

interface Dependencies {
  store: Store;
  secrets: SecretBox;
  send: Send;
  log: Log;
  /** The time from a failed attempt to the next one. */
  cycleMs: number;
}

/**
 * Returns a function that sends a delivery once and records the attempt. A crash between the two leaves the delivery
 * pending, so it is sent again under the same id.
 */
export function attempter({ store, secrets, send, log, cycleMs }: Dependencies) {
  const record = coalesce<{ id: string; attempt: Attempt }, unknown>(
    { name: 'record attempts', concurrency: 1, maxGroup: 500 },
    (made) => {
      const retry_at = new Date(Date.now() + cycleMs).toISOString();
      const commands = made.map(({ id, attempt }) => ({
        stream: id,
        command: { type: 'RecordAttempt' as const, attempt, retry_at },
      }));
      return store.transact((sql) => executeOnDeliveries(store, sql, commands));
    },
  );

  let gathering: Promise<unknown> | undefined;

  return async ({ id, subscription_id, url, body, sealed_secret }: Leased, onSent: () => void): Promise<void> => {
    const headers = signedHeaders(id, body, secrets.open(sealed_secret, subscription_id), Date.now());
    const attempt = await send(url, headers, body);
    attempts.inc({ outcome: succeeded(attempt) ? 'delivered' : 'failed' });
    log.info({ delivery_id: id, subscription_id, ...attempt }, 'attempted a delivery');
    onSent();
    await (gathering ??= sleep(GATHER_MS).then(() => (gathering = undefined)));
    for (const deadline = Date.now() + LEASE_MS; ; await sleep(RECORD_RETRY_MS)) {
      try {
        await record({ id, attempt });
        return;
      } catch (error) {
        if (!(error instanceof Unavailable) || Date.now() > deadline) throw error;
      }
    }
  };
}
