import type { Span } from '@assay/contracts';
import { HIGHEST, LOWEST, type Key } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';

/** The keys from `low`, included, up to `high`, excluded. */
export interface Interval {
  low: Key;
  high: Key;
}

/** The next possible string, which turns an inclusive bound into an exclusive one. */
const justAbove = (key: Key | null) => (key === null ? null : `${key}\0`);

/** CPE writes 9.3p1 as version `9.3` with update `p1`, and "no update" as `-`. */
export const withUpdate = (version: string, { update }: Span) =>
  update === undefined || update === '-' ? version : `${version}-${update}`;

function exactBounds(span: Span, exact: string, scheme: Scheme): [Key | null, Key | null] {
  if (span.update === undefined)
    return [scheme.floor?.(exact) ?? scheme.bound(exact), justAbove(scheme.ceiling(exact))];
  const key = scheme.bound(withUpdate(exact, span));
  return [key, justAbove(key)];
}

function rangeBounds(span: Span, scheme: Scheme): [Key | null, Key | null] {
  let low: Key | null = LOWEST;
  if (span.from !== undefined) low = (scheme.floor ?? scheme.bound)(span.from);
  else if (span.after !== undefined)
    low = justAbove((span.after.endsWith('*') ? scheme.ceiling : scheme.bound)(span.after));

  let high: Key | null = HIGHEST;
  if (span.fixed !== undefined) high = scheme.bound(withUpdate(span.fixed, span));
  else if (span.through !== undefined) high = justAbove(scheme.ceiling(withUpdate(span.through, span)));
  // `>=11.6.0 <11.6.0` has lost its fix. It is empty, and does not mean the pre-releases.
  return span.from !== undefined && scheme.bound(span.from) === high ? [high, high] : [low, high];
}

/** Null when the span names no version, or one that the scheme cannot compare. That is not "unaffected". */
export function toInterval(span: Span, scheme: Scheme): Interval | null {
  if (span.unversioned) return null;
  const [low, high] = span.exact === undefined ? rangeBounds(span, scheme) : exactBounds(span, span.exact, scheme);
  return low === null || high === null ? null : { low, high };
}

/** Null also for an inverted range, which neither matches nor clears a version. */
export function toUsableInterval(span: Span, scheme: Scheme): Interval | null {
  const interval = toInterval(span, scheme);
  return interval && interval.low < interval.high ? interval : null;
}

export const contains = (interval: Interval | null, key: Key | null): boolean =>
  interval !== null && key !== null && interval.low <= key && key < interval.high;

/** The versions that a span names, its upper bound first. */
export function versionsIn(span: Span): string[] {
  const upper = span.exact ?? span.fixed ?? span.through;
  const lower = span.from ?? span.after;
  return [...(upper === undefined ? [] : [withUpdate(upper, span)]), ...(lower === undefined ? [] : [lower])];
}

/** `>=2.13.0 <2.15.0`, `=9.3-p1`, or `*` for every version. */
export function describeSpan(span: Span): string {
  const parts = [
    span.exact !== undefined && `=${withUpdate(span.exact, span)}`,
    span.from !== undefined && `>=${span.from}`,
    span.after !== undefined && `>${span.after}`,
    span.fixed !== undefined && `<${withUpdate(span.fixed, span)}`,
    span.through !== undefined && `<=${withUpdate(span.through, span)}`,
  ];
  return (parts.filter(Boolean).join(' ') || '*') + (span.edition ? ` (${span.edition})` : '');
}

const FIELD_OF = { '>=': 'from', '>': 'after', '<': 'fixed', '<=': 'through' } as const;

/** Reads `>=1.2.0 <1.2.5`, with or without a comma. Null when the text has no comparator. */
export function parseComparators(text: string): Span | null {
  const span: Span = {};
  for (const [, sign, version] of text.matchAll(/(>=?|<=?)\s*([^\s,<>]+)/g)) {
    span[FIELD_OF[sign as keyof typeof FIELD_OF]] = version;
  }
  return Object.keys(span).length > 0 ? span : null;
}
