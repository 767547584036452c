import { z } from 'zod';

/** A request from one service, or the CLI, to another. */
export interface Operation<Request, Reply> {
  subject: string;
  request: z.ZodType<Request>;
  reply: z.ZodType<Reply>;
  /** A word for the handler, which travels beside the request and which a handler may ignore. */
  hint?: string;
}

export function operation<Request, Reply>(
  name: string,
  request: z.ZodType<Request>,
  reply: z.ZodType<Reply>,
): Operation<Request, Reply> {
  return { subject: `assay.${name}`, request, reply };
}

/** A reply that is passed on without being parsed. */
export const Bytes: z.ZodType<Uint8Array> = z.instanceof(Uint8Array);

/** A reply that is either the value or the reason why not. */
export const orRefusal = <Value, const Reason extends string>(value: z.ZodType<Value>, ...reasons: Reason[]) =>
  z.union([z.object({ refused: z.enum(reasons) }), value]);

export const isRefusal = <Reply>(reply: Reply): reply is Extract<Reply, { refused: string }> =>
  typeof reply === 'object' && reply !== null && 'refused' in reply;

export const Nothing = z.object({});

/** The services that keep an event log. */
export const REBUILDABLE = ['metering', 'risk-query', 'webhook-dispatcher', 'projects'] as const;

export const rebuild = (service: (typeof REBUILDABLE)[number]) =>
  operation(`${service}.rebuild`, Nothing, z.object({ events: z.int() }));
