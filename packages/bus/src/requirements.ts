import { BadSetting } from '@assay/runtime';
import { ErrorCode, NatsError, type JetStreamManager } from 'nats';
import type { Link } from './connection.ts';
import { jetStreamCode } from './refusals.ts';

/** A feed record travels whole. The largest, the list of popular npm names, is 115 kB when compressed. */
const MIN_PAYLOAD_BYTES = 128 * 1024;
const NOT_ENABLED = 10076;
const NOT_ENABLED_FOR_ACCOUNT = 10039;

const isUnanswered = (error: unknown) =>
  error instanceof NatsError && error.code === String(ErrorCode.NoResponders) && !error.api_error;

async function lacksJetStream({ nats }: Link, manager: JetStreamManager): Promise<boolean> {
  // A stream is asked for first, because a user need not be allowed to read the account's figures.
  const error = await manager.streams
    .info('COMPROMISE')
    .catch((failure: unknown) => (isUnanswered(failure) ? manager.getAccountInfo() : Promise.reject(failure as Error)))
    .then(
      () => undefined,
      (failure: unknown) => failure,
    );
  if ([NOT_ENABLED, NOT_ENABLED_FOR_ACCOUNT].includes(jetStreamCode(error) ?? 0)) return true;
  // A server that has JetStream stops answering for it while it shuts down.
  return isUnanswered(error) && !nats.info?.jetstream;
}

/** Throws BadSetting for a broker that Assay cannot work with. One that fails to answer passes. */
export async function requireFitBroker(link: Link, manager: JetStreamManager): Promise<void> {
  if (await lacksJetStream(link, manager))
    throw new BadSetting('NATS_URL: JetStream is not enabled on the broker, or not for this account');
  // An account's own limit arrives after the login, so this follows a round trip.
  const allowed = link.nats.info?.max_payload ?? Infinity;
  if (allowed < MIN_PAYLOAD_BYTES)
    throw new BadSetting(
      `NATS_URL: the broker's max_payload is ${allowed} bytes. Raise it to at least ${MIN_PAYLOAD_BYTES}`,
    );
}
