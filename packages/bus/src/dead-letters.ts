import { CONSUMERS, envelope, type DeadLetter } from '@assay/contracts';
import { Rejected } from '@assay/runtime';
import type { Link } from './connection.ts';
import type { Streams } from './streams.ts';

const SUBJECT = 'dead-letters.event';
const MAX_PAYLOAD_CHARS = 500_000;
const MAX_LOGGED = 20;
const PARALLEL_PUBLISHES = 200;

export type Refused = Pick<DeadLetter, 'id' | 'subject' | 'payload' | 'reason'>;

/** The stream carries dead letters from every consumer to risk-query, which keeps them. */
export function deadLetters({ log }: Link, { manager, publish, progress }: Streams) {
  /** A letter that fits in no message would hold up its consumer for ever, so it is cut until it fits. */
  async function send(letter: Refused, maxChars = MAX_PAYLOAD_CHARS): Promise<void> {
    const { id, subject, payload, reason } = letter;
    try {
      await publish(SUBJECT, {
        ...envelope('dead-letter', id),
        subject,
        reason: reason.slice(0, maxChars),
        payload: payload.slice(0, maxChars),
        truncated: payload.length > maxChars,
      } satisfies DeadLetter);
    } catch (error) {
      if (!(error instanceof Rejected) || maxChars === 0) throw error;
      await send(letter, maxChars >> 1);
    }
  }

  return {
    add: async (refused: Refused[]): Promise<void> => {
      for (const { id, subject, reason } of refused.slice(0, MAX_LOGGED))
        log?.warn({ subject, reason, dead_letter: id }, 'an event cannot be applied and is kept as a dead letter');
      for (let at = 0; at < refused.length; at += PARALLEL_PUBLISHES)
        await Promise.all(refused.slice(at, at + PARALLEL_PUBLISHES).map((letter) => send(letter)));
    },

    /** Removes from the stream what risk-query has stored. Until then an older release can still list it there. */
    purge: async (): Promise<void> => {
      const { floor } = await progress(CONSUMERS.deadLetters);
      if (floor > 0) await manager.streams.purge(CONSUMERS.deadLetters.stream, { seq: floor + 1 });
    },
  };
}

export type DeadLetters = ReturnType<typeof deadLetters>;
