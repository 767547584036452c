import type { Projection, Recorded, Sql } from '@assay/event-store';
import type { EventOfType, ProjectEvent } from '../project/events.ts';

type Appliers = {
  [Type in ProjectEvent['type']]?: (sql: Sql, events: Recorded<EventOfType<Type>>[]) => Promise<unknown>;
};

/**
 * Documents are stored as text and sent one to a line. PostgreSQL refuses to look inside JSON that holds a NUL or half a
 * surrogate pair, and an SBOM may have either.
 */
export const asLines = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join('\n');

/** Neighbouring events of one type, about different projects, are applied together. */
export const inBatches = (appliers: Appliers): Pick<Projection<ProjectEvent>, 'types' | 'apply'> => ({
  types: Object.keys(appliers) as ProjectEvent['type'][],
  async apply(sql, events) {
    for (let at = 0; at < events.length;) {
      const [first, streams] = [at, new Set<string>()];
      const type = events[first]?.event.type as ProjectEvent['type'];
      for (let next; (next = events[at]) && next.event.type === type && !streams.has(next.stream); at++)
        streams.add(next.stream);
      await appliers[type]?.(sql, events.slice(first, at) as never);
    }
  },
});

export const deletingFrom = (table: string, column = 'project_id') => ({
  ProjectDeleted: (sql: Sql, events: Recorded<unknown>[]) =>
    sql.query(`DELETE FROM ${table} WHERE ${column} = ANY($1)`, [events.map(({ stream }) => stream)]),
});
