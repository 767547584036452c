import type { Projection } from '@assay/event-store';
import type { ConfirmationEvent, FanOutEvent } from './events.ts';
import { bytesEach, countOf, orderOf } from './plan.ts';

export const confirmedProjection: Projection<ConfirmationEvent> = {
  name: 'confirmed',
  version: 1,
  createSql: 'CREATE TABLE confirmed (key text COLLATE "C" PRIMARY KEY)',
  types: ['VersionsConfirmed'],
  async apply(sql, events) {
    for (const { event } of events) await sql.query('INSERT INTO confirmed SELECT unnest($1::text[])', [event.keys]);
  },
};

/** The deferred fan-outs that still have deliveries to queue. */
export const fanOutsProjection: Projection<FanOutEvent> = {
  name: 'fan_outs',
  version: 1,
  createSql: `
    CREATE TABLE fan_outs (
      id text COLLATE "C" PRIMARY KEY, package text COLLATE "C" NOT NULL, retraction boolean NOT NULL, reported_us bigint NOT NULL,
      total bigint NOT NULL, queued bigint NOT NULL, bytes_each integer NOT NULL, fan_out json NOT NULL);
    CREATE INDEX ON fan_outs (package)`,
  types: ['FanOutDeferred', 'FanOutAdvanced'],
  async apply(sql, events) {
    const deferred = events.flatMap(({ stream: id, event }) => ('fan_out' in event ? { id, ...event } : []));
    const rows = deferred.map(({ id, fan_out }) => ({
      id,
      ...orderOf(fan_out),
      total: countOf(fan_out),
      bytes_each: bytesEach(fan_out),
      // As text, because PostgreSQL refuses to look inside JSON that holds a NUL.
      text: JSON.stringify(fan_out),
    }));
    await sql.query(
      `INSERT INTO fan_outs SELECT id, package, retraction, reported_us, total, 0, bytes_each, text::json
       FROM json_to_recordset($1) AS f (id text, package text, retraction boolean, reported_us bigint, total bigint, bytes_each int, text text)`,
      [JSON.stringify(rows)],
    );
    const advanced = new Map(
      events.flatMap(({ stream, event }) => ('queued' in event ? [[stream, event.queued]] : [])),
    );
    await sql.query(
      `WITH n AS (SELECT * FROM unnest($1::text[], $2::bigint[]) AS n (id, queued)),
            done AS (DELETE FROM fan_outs f USING n WHERE f.id = n.id AND n.queued >= f.total)
       UPDATE fan_outs f SET queued = n.queued FROM n WHERE f.id = n.id AND n.queued < f.total`,
      [[...advanced.keys()], [...advanced.values()]],
    );
  },
};
