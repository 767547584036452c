// Corrects ranges that cannot be taken at their word, from what else is said about the same flaw.
import type { Span } from '@assay/contracts';
import { withUpdate } from '../ranges/span.ts';
import { compareKeys, LOWEST } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';
import { isYear } from '../versions/years.ts';
import type { Constraint } from './timeline.ts';

const hasNoEnd = ({ exact, fixed, through, unversioned }: Span) =>
  (exact ?? fixed ?? through ?? unversioned) === undefined;

/** The numbers before the last one: `17.8` of 17.8.1. */
const seriesOf = (version: string) => version.replace(/\.\d+$/, '');

/**
 * Closes each range that has no end. Its own record's next fix comes first, because that record's other ranges cover
 * the rest. Otherwise it is the highest fix that the flaw's records or texts name, so that no release line is cleared
 * too early. `all` holds the flaw's constraints from every source.
 */
export function closeOpenEnds(constraints: Constraint[], all: Constraint[], textFixes: string[], scheme: Scheme) {
  // One edition's fix says nothing about another's.
  const fixesIn = (found: Constraint[], { edition }: Span) =>
    found.flatMap(({ span }) =>
      span.fixed !== undefined && (span.edition ?? edition) === (edition ?? span.edition)
        ? [withUpdate(span.fixed, span)]
        : [],
    );
  const above = (start: string | undefined, fixes: string[]) =>
    fixes
      .map((version) => ({ version, key: scheme.bound(version) ?? LOWEST }))
      .filter(({ key }) => key > (start === undefined ? LOWEST : (scheme.bound(start) ?? LOWEST)))
      .sort((a, b) => compareKeys(a.key, b.key))
      .map(({ version }) => version);

  return constraints.map((constraint): Constraint => {
    const { entry, span } = constraint;
    const start = span.from ?? span.after;
    // Bitnami writes `>=17.8.0 <17.8.0` where it could not find the fix of 17.8.
    const isEmpty = start !== undefined && start === span.fixed && !span.update;
    if (!isEmpty && !hasNoEnd(span)) return constraint;

    const comparable = (fix: string) => start === undefined || isYear(fix) === isYear(start);
    const named = above(start, [...fixesIn(all, span), ...textFixes]).filter(comparable);
    const own = above(
      start,
      fixesIn(
        constraints.filter((other) => other.entry === entry),
        span,
      ),
    ).filter(comparable);
    const fixed = isEmpty ? named.find((fix) => seriesOf(fix) === seriesOf(start)) : (own[0] ?? named.at(-1));
    return fixed === undefined ? constraint : { ...constraint, span: { ...span, fixed, update: undefined } };
  });
}

const PATCH_LEVEL = /^([\d.]+)[-_]?p\d+$/;

/** "Through 1.8.20" takes in every 1.8.20pN, unless the record or its text names the last one. */
export function stopAtLastPatchLevel(constraints: Constraint[], textBounds: string[], scheme: Scheme): Constraint[] {
  const listed = constraints.flatMap(({ span }) => (span.exact === undefined ? [] : [withUpdate(span.exact, span)]));
  const levels = [...listed, ...textBounds].filter((version) => PATCH_LEVEL.test(version));
  if (levels.length === 0) return constraints;
  levels.sort((a, b) => compareKeys(scheme.bound(a) ?? LOWEST, scheme.bound(b) ?? LOWEST));

  return constraints.map((constraint) => {
    const { through, update } = constraint.span;
    const isBare = through !== undefined && (update === undefined || update === '-');
    const last = isBare ? levels.findLast((version) => PATCH_LEVEL.exec(version)?.[1] === through) : undefined;
    return last ? { ...constraint, span: { ...constraint.span, through: last, update: undefined } } : constraint;
  });
}
