import { describeProblems, Name } from '@assay/api';
import type { Advisory, Span } from '@assay/contracts';
import { messageOf } from '@assay/text';
import { z } from 'zod';
import { MAX_SPANS, parseWithin, RECORD } from '../read/limits.ts';
import type { Item, SourceRecord } from '../source.ts';

/** Milliseconds. NVD's timestamps are UTC but do not say so. */
export const Time = z
  .string()
  .transform((text) =>
    Date.parse(/(Z|[+-]\d\d:?\d\d)$/i.test(text) || !text.includes(':') ? text : `${text.replace(' ', 'T')}Z`),
  )
  .pipe(z.number('must be a date'));

export function parseOrThrow<Value>(schema: z.ZodType<Value>, json: unknown, whole = 'the record'): Value {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(describeProblems(parsed.error, whole));
  return parsed.data;
}

/** Reads one record. A bad one is named by its id if it shows one, else by `place`. */
export function readRecord(text: string, place: string, convert: (json: unknown) => SourceRecord): Item {
  try {
    return Object.assign(convert(parseWithin(RECORD, text)), { chars: text.length });
  } catch (error) {
    const id = /"id"\s*:\s*"([\w.:-]{1,64})"/.exec(text)?.[1];
    return { skipped: `${id ? `${id} (${place})` : place}: ${messageOf(error).slice(0, 300)}`, id };
  }
}

/** A slice of a string keeps the whole of it alive, which may be a large part of a file. */
export const detached = (text: string) => Buffer.from(text).toString();

const INJECTION_WEAKNESSES = new Set(
  ['77', '78', '88', '94', '95', '96', '97', '917', '1336'].map((id) => `CWE-${id}`),
);
export const hasInjection = (cwes: string[]) => cwes.some((cwe) => INJECTION_WEAKNESSES.has(cwe)) || undefined;

const MAX_DESCRIPTION = 8000;
export const clip = (text: string, length = MAX_DESCRIPTION) =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** Passes spans on, and throws when one record makes too many. */
export function* limitSpans<Found>(found: Iterable<Found>): Iterable<Found> {
  let count = 0;
  for (const one of found) {
    if (++count > MAX_SPANS) throw new Error(`it names more than ${MAX_SPANS} ranges`);
    yield one;
  }
}

/** Collects spans by subject, each distinct one once. */
export function groupSpans(found: Iterable<[subject: string, span: Span]>): Advisory['affected'] {
  const bySubject = new Map<string, Map<string, Span>>();
  for (const [subject, span] of limitSpans(found)) {
    let spans = bySubject.get(subject);
    if (!spans) bySubject.set(parseOrThrow(Name, subject, 'an affected name'), (spans = new Map<string, Span>()));
    spans.set(JSON.stringify(span), span);
  }
  return [...bySubject].map(([subject, spans]) => ({ subject, spans: [...spans.values()] }));
}
