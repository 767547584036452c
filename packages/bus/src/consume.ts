import type { Consumer } from '@assay/contracts';
import { every, type Log } from '@assay/runtime';
import type { ConsumerMessages, JsMsg } from 'nats';
import type { DeadLetters } from './dead-letters.ts';
import { handling, type Handler } from './handler.ts';
import { fromDelivered } from './message.ts';
import { readingAhead } from './read-ahead.ts';
import { ACK_WAIT_MS, type Streams } from './streams.ts';

const PULL_MS = 1000;
const PULL_SIZE = 1000;
const RETRY_MS = 250;

/** Pulls a consumer's messages, has them applied, and acknowledges them. It returns the function that stops it. */
export function consume<Event>(
  streams: Streams,
  dead: DeadLetters,
  log: Log,
  consumer: Consumer,
  handler: Handler<Event>,
) {
  const { stream } = consumer;
  const queue: JsMsg[] = [];
  let pulling: ConsumerMessages | undefined;

  const handle = handling(consumer, handler, dead);
  const readAhead = handler.checkpoint && readingAhead(streams, consumer, handler.checkpoint, handle);

  const worker = every(handler.restMs ?? PULL_MS, `applying ${stream} events`, log, async (signal) => {
    const messages = queue.splice(0);
    if (messages.length === 0) return;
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
  });

  const puller = every(0, `reading the ${stream} stream`, log, async (signal) => {
    const source = await streams.ensureConsumer(consumer);
    if (signal.aborted) return;
    const messages = (pulling = await source.fetch({ max_messages: PULL_SIZE, expires: PULL_MS }));
    // A pull that the broker forgot, by a restart or a deleted stream, never ends by itself.
    const forgotten = setTimeout(() => messages.stop(), PULL_MS * 1.5);
    try {
      for await (const message of messages) {
        queue.push(message);
        if (handler.restMs === undefined) worker.wake();
      }
    } finally {
      clearTimeout(forgotten);
    }
  });

  return async () => {
    const stopped = puller.stop();
    pulling?.stop();
    await stopped;
    await worker.stop();
    for (const message of queue.splice(0)) message.nak();
  };
}
