import { z } from 'zod';

export const SCHEMA_VERSION = 1;

export const Envelope = z.object({
  type: z.string(),
  schema_version: z.literal(SCHEMA_VERSION),
  id: z.string(),
  time: z.string(),
});

export function envelope<Type extends string>(type: Type, id: string = crypto.randomUUID(), time = new Date()) {
  return { type, schema_version: SCHEMA_VERSION, id, time: time.toISOString() } as const;
}

const DAY_MS = 86_400_000;

/** JetStream only carries events, so each stream forgets them after a while. PostgreSQL keeps the record. */
export const STREAMS = {
  ADVISORIES: { subjects: 'advisories.>', maxAgeMs: DAY_MS },
  COMPROMISE: { subjects: 'compromise.>', maxAgeMs: 30 * DAY_MS },
  INCIDENTS: { subjects: 'incidents.>', maxAgeMs: 30 * DAY_MS },
  CALLS: { subjects: 'calls.>', maxAgeMs: 7 * DAY_MS },
  ACCOUNTS: { subjects: 'accounts.>', maxAgeMs: 7 * DAY_MS },
  DEAD_LETTERS: { subjects: 'dead-letters.>', maxAgeMs: 30 * DAY_MS },
  RISK: { subjects: 'risk.>', maxAgeMs: DAY_MS / 24 },
  PROJECTS: { subjects: 'projects.>', maxAgeMs: 30 * DAY_MS },
} as const;
export type StreamName = keyof typeof STREAMS;

export interface Consumer {
  stream: StreamName;
  name: string;
  filter?: string;
  /** One replica at a time, so that effects follow the stream's order. */
  ordered: boolean;
  /** The name of its checkpoint, where a service has two consumers of one stream. It is the stream's otherwise. */
  checkpoint?: string;
}

/** A message's place in its stream. The time tells it from the same sequence in a stream that was made again. */
export interface Position {
  sequence: number;
  timeUs: number;
}

/** Where the replicas of a consumer keep the last message that one of them has applied. */
export interface Checkpoint {
  read(): Promise<Position | undefined>;
  write(position: Position): Promise<void>;
}

/**
 * Events about registries beyond npm and PyPI have consumers of their own. A replica that does not know those registries
 * does not know these consumers either, so the events wait for one that does, in their order.
 */
const OTHER_REGISTRIES = { stream: 'COMPROMISE', checkpoint: 'COMPROMISE registries', ordered: true } as const;

export const CONSUMERS = {
  advisories: { stream: 'ADVISORIES', name: 'risk-query', ordered: true },
  incidents: { stream: 'COMPROMISE', name: 'risk-query', ordered: true },
  fanOut: { stream: 'COMPROMISE', name: 'webhook-dispatcher', filter: 'compromise.confirmed', ordered: true },
  otherIncidents: { ...OTHER_REGISTRIES, name: 'risk-query-registries' },
  otherFanOut: { ...OTHER_REGISTRIES, name: 'webhook-dispatcher-registries' },
  reversals: { stream: 'INCIDENTS', name: 'webhook-dispatcher', ordered: true },
  riskChanges: { stream: 'RISK', name: 'projects', ordered: false },
  projectChanges: { stream: 'PROJECTS', name: 'webhook-dispatcher', ordered: true },
  deadLetters: { stream: 'DEAD_LETTERS', name: 'risk-query', ordered: false },
  ledger: { stream: 'CALLS', name: 'metering', ordered: false },
} as const satisfies Record<string, Consumer>;

export const DeadLetter = Envelope.extend({
  subject: z.string(),
  reason: z.string(),
  payload: z.string(),
  truncated: z.boolean(),
});
export type DeadLetter = z.infer<typeof DeadLetter>;
