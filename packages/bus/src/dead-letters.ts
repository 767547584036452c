import { DeadLetter, envelope } from '@assay/contracts';
import type { Link } from './connection.ts';
import { decodeEvent, isMissing, type Streams } from './streams.ts';

const STREAM = 'DEAD_LETTERS';
const SUBJECT = 'dead-letters.event';
const MAX_PAYLOAD_CHARS = 500_000;

export function deadLetters({ log }: Link, { manager, ensureStream, publish }: Streams) {
  async function state() {
    await ensureStream(STREAM);
    return (await manager.streams.info(STREAM)).state;
  }

  return {
    async add(id: string, subject: string, payload: string, reason: string): Promise<void> {
      log?.warn({ subject, reason, dead_letter: id }, 'an event cannot be applied and is kept as a dead letter');
      await publish(SUBJECT, {
        ...envelope('dead-letter', id),
        subject,
        reason,
        payload: payload.slice(0, MAX_PAYLOAD_CHARS),
        truncated: payload.length > MAX_PAYLOAD_CHARS,
      } satisfies DeadLetter);
    },

    count: async () => (await state()).messages,

    /** Oldest first. An event that several consumers refused is listed once, and removed as one. */
    async list(): Promise<(DeadLetter & { remove(): Promise<void> })[]> {
      const { first_seq, last_seq, messages } = await state();
      const found = new Map<string, { letter: DeadLetter; copies: number[] }>();
      for (let seq = first_seq; messages > 0 && seq <= last_seq; seq++) {
        const stored = await manager.streams.getMessage(STREAM, { seq }).catch((error: unknown) => {
          if (!isMissing(error)) throw error;
        });
        if (!stored) continue;
        const letter = DeadLetter.parse(decodeEvent(stored.data, stored.header));
        found.set(letter.id, { letter, copies: [...(found.get(letter.id)?.copies ?? []), seq] });
      }
      return [...found.values()].map(({ letter, copies }) => ({
        ...letter,
        async remove() {
          for (const seq of copies) await manager.streams.deleteMessage(STREAM, seq, false);
        },
      }));
    },
  };
}

export type DeadLetters = ReturnType<typeof deadLetters>;
