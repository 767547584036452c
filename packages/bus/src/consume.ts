import type { Consumer } from '@assay/contracts';
import { IDLE, type Service } from '@assay/runtime';
import type { JsMsg } from 'nats';
import type { DeadLetters } from './dead-letters.ts';
import { handling, type Handler } from './handler.ts';
import { fromDelivered } from './message.ts';
import { readingAhead } from './read-ahead.ts';
import { ACK_WAIT_MS, type Streams } from './streams.ts';

const PULL_MS = 1000;
const PULL_SIZE = 1000;
const RETRY_MS = 250;
const ESSENTIAL = { essential: true };

/** Pulls a consumer's messages, has them applied, and acknowledges them, until the service stops. */
export function consume<Event>(
  streams: Streams,
  dead: DeadLetters,
  service: Service,
  consumer: Consumer,
  handler: Handler<Event>,
): void {
  const { stream } = consumer;
  const queue: JsMsg[] = [];

  // One run can apply a long backlog, so each commit counts as progress.
  const apply: typeof handler.apply = (events) =>
    handler.apply(events).then(() => worker.progress.advanced(performance.now()));
  const handle = handling(consumer, { ...handler, apply }, dead);
  const readAhead = handler.checkpoint && readingAhead(streams, consumer, handler.checkpoint, handle);

  async function applyQueued(signal: AbortSignal) {
    const messages = queue.splice(0);
    if (messages.length === 0) return IDLE;
    const stillWorking = setInterval(() => messages.forEach((message) => message.working()), ACK_WAIT_MS / 3);
    try {
      if (readAhead) for (const message of messages) await readAhead(message, signal);
      else await handle(messages.map(fromDelivered));
      // A crash before this line leaves the effect committed and the event unacknowledged, so it comes again.
      for (const message of messages) message.ack();
    } catch (error) {
      for (const message of messages) message.nak(RETRY_MS);
      throw error;
    } finally {
      clearInterval(stillWorking);
    }
  }

  async function pull(signal: AbortSignal): Promise<void> {
    const source = await streams.ensureConsumer(consumer);
    if (signal.aborted) return;
    const messages = await source.fetch({ max_messages: PULL_SIZE, expires: PULL_MS });
    const stop = () => messages.stop();
    // A pull that the broker forgot, by a restart or a deleted stream, never ends by itself.
    const forgotten = setTimeout(stop, PULL_MS * 1.5);
    signal.addEventListener('abort', stop);
    try {
      for await (const message of messages) {
        queue.push(message);
        if (handler.restMs === undefined) worker.wake();
      }
    } finally {
      clearTimeout(forgotten);
      signal.removeEventListener('abort', stop);
    }
  }

  // These stop in reverse: first the pulling, then the applying, and what is left over goes back to the broker.
  service.onStop(() => queue.splice(0).forEach((message) => message.nak()));
  const worker = service.every(handler.restMs ?? PULL_MS, `applying ${stream} events`, applyQueued, ESSENTIAL);
  service.every(0, `reading the ${stream} stream`, pull, ESSENTIAL);
}
