import type { z } from 'zod';

export interface Typed {
  type: string;
}

/** The fields of each type of event, in its current version. */
export type EventSchemas = Record<string, z.ZodType<object>>;

export type EventOf<Schemas extends EventSchemas> = {
  [Type in keyof Schemas & string]: { type: Type } & z.infer<Schemas[Type]>;
}[keyof Schemas & string];

/**
 * Turns an event's fields from one version into the next. A type's first upcast reads version 1, its second reads
 * version 2, and so on. A new version may only add fields, so that the previous release can still read it.
 */
export type Upcast = (fields: Record<string, unknown>, stream: string) => Record<string, unknown>;

export interface Recorded<Event> {
  stream: string;
  /** The event's place in its stream, from 1. Two writers cannot take the same one. */
  version: number;
  id: string;
  time: Date;
  event: Event;
}

/** A row of the `events` table. */
export interface StoredEvent extends Omit<Recorded<unknown>, 'event'> {
  position: number;
  type: string;
  schema_version: number;
  data: Record<string, unknown>;
}

export function eventCodec<Schemas extends EventSchemas>(
  schemas: Schemas,
  upcasts: Partial<Record<string, Upcast[]>> = {},
) {
  /** Upcasts and parses a stored event. One whose type only a later release knows gives nothing. */
  function read({ position, type, schema_version, data, ...recorded }: StoredEvent): Recorded<EventOf<Schemas>>[] {
    const schema = schemas[type];
    if (!schema) return [];
    const steps = upcasts[type]?.slice(schema_version - 1) ?? [];
    const parsed = schema.safeParse(steps.reduce((fields, upcast) => upcast(fields, recorded.stream), data));
    if (!parsed.success)
      throw new Error(`The ${type} at position ${position} of the event log cannot be read`, { cause: parsed.error });
    return [{ ...recorded, event: { ...parsed.data, type } as EventOf<Schemas> }];
  }

  return { read, currentVersion: (type: string) => 1 + (upcasts[type]?.length ?? 0) };
}
