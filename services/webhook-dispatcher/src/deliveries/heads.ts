// A long description is stored once, however many deliveries carry it. See `splitHead`.
import { hash } from 'node:crypto';
import type { Decider, EventOf, Projection } from '@assay/event-store';
import { z } from 'zod';

export const HEAD_EVENTS = { HeadStored: z.object({ head: z.string() }) };
type HeadEvent = EventOf<typeof HEAD_EVENTS>;

/** It is also the name of the head's stream. */
export const headId = (head: string) => `head:${hash('sha256', head, 'base64url')}`;

/** The state is whether the head is stored. */
export const headDecider: Decider<boolean, string, HeadEvent> = {
  initial: false,
  decide: (stored, head) => ({ events: stored ? [] : [{ type: 'HeadStored', head }] }),
  evolve: () => true,
};

export const headsProjection: Projection<HeadEvent> = {
  name: 'heads',
  version: 1,
  createSql: 'CREATE TABLE heads (head_id text COLLATE "C" PRIMARY KEY, head text NOT NULL)',
  types: ['HeadStored'],
  async apply(sql, events) {
    await sql.query(`INSERT INTO heads SELECT * FROM unnest($1::text[], string_to_array($2, E'\\n'))`, [
      events.map(({ stream }) => stream),
      events.map(({ event }) => event.head).join('\n'),
    ]);
  },
};
