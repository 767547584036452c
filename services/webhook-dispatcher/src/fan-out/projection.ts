import type { Projection } from '@assay/event-store';
import type { ConfirmationEvent } from './events.ts';

export const confirmedProjection: Projection<ConfirmationEvent> = {
  name: 'confirmed',
  version: 1,
  createSql: 'CREATE TABLE confirmed (key text COLLATE "C" PRIMARY KEY)',
  types: ['VersionsConfirmed'],
  async apply(sql, events) {
    for (const { event } of events) await sql.query('INSERT INTO confirmed SELECT unnest($1::text[])', [event.keys]);
  },
};
