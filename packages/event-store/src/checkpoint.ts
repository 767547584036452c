import type { Checkpoint, Consumer, Position } from '@assay/contracts';
import type { Sql } from './database.ts';
import type { Migration } from './migrate.ts';

export const CHECKPOINTS: Migration = {
  name: 'checkpoints',
  sql: 'CREATE TABLE checkpoints (stream text PRIMARY KEY, sequence bigint NOT NULL, time_us bigint NOT NULL)',
};

/** It never moves back, also not for a replica that was frozen while another went on. */
export const checkpoint = (db: Sql, { stream, checkpoint: name = stream }: Consumer): Checkpoint => ({
  read: async () =>
    (await db.query<Position>('SELECT sequence, time_us AS "timeUs" FROM checkpoints WHERE stream = $1', [name]))[0],
  async write({ sequence, timeUs }) {
    await db.query(
      `INSERT INTO checkpoints VALUES ($1, $2, $3) ON CONFLICT (stream) DO UPDATE
       SET sequence = excluded.sequence, time_us = excluded.time_us WHERE checkpoints.time_us <= excluded.time_us`,
      [name, sequence, timeUs],
    );
  },
});
