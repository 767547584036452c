// What a stack on the sample data answered and delivered. docs/api.md says how to record it again.
import recorded from './recorded.json' with { type: 'json' };

/** An entry is missing between adding an example and recording it, and the page must be served to record it. */
export interface Recorded {
  /** By the example's name. `shortened` says that a list in the body was cut. */
  answers: Partial<Record<string, { status: number; body?: unknown; shortened?: boolean }>>;
  /** By event. Header names are in lower case. */
  deliveries: Partial<Record<string, { headers: Record<string, string>; body: unknown }>>;
}

export const RECORDED: Recorded = recorded;
