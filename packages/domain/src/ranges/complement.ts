import type { Span } from '@assay/contracts';
import { compareKeys, HIGHEST, LOWEST } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';
import { toInterval } from './span.ts';

/** Every version outside the given spans, for sources that say "affected, except for these". */
export function complement(unaffected: Span[], scheme: Scheme): Span[] {
  const sorted = unaffected
    .flatMap((span) => {
      const interval = toInterval(span, scheme);
      return interval ? [{ span, ...interval }] : [];
    })
    .sort((a, b) => compareKeys(a.low, b.low));

  const gaps: Span[] = [];
  let start: Span = {};
  let reached = LOWEST;
  for (const { span, low, high } of sorted) {
    if (low > reached) gaps.push({ ...start, fixed: span.exact ?? span.from });
    if (high <= reached) continue;
    reached = high;
    start = span.fixed === undefined ? { after: span.exact ?? span.through } : { from: span.fixed };
  }
  return reached === HIGHEST ? gaps : [...gaps, start];
}
