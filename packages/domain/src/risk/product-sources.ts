// Which of a flaw's constraints decide for a product: by source, and by edition.
import type { Span } from '@assay/contracts';
import type { Interval } from '../ranges/span.ts';
import type { Constraint, ParsedConstraint } from './timeline.ts';
import { parseConstraints } from './version-index.ts';
import type { Vulnerability } from './vulnerability.ts';

/** What a version's own text says about its edition. */
export interface Edition {
  /** The release line, such as Firefox's ESR. */
  line: string | undefined;
  /** The edition that the version's suffix rules out, as `16.0.1-ce` rules out `enterprise`. */
  excluded: string | undefined;
}

const isRange = ({ span }: Constraint) => span.exact === undefined && !span.unversioned;

/**
 * A release line's own constraints never apply outside it. Its own ranges replace the general ones, but a list of single
 * versions does not, because such lists are sparse.
 */
export function forEdition({ line, excluded }: Edition, constraints: Constraint[], lineNames: string[]): Constraint[] {
  const hasOwn = line !== undefined && constraints.some((other) => other.span.edition === line && isRange(other));
  return constraints.filter(({ span: { edition } }) => {
    if (edition !== undefined && edition === line) return true;
    return !hasOwn && (edition === undefined || (edition !== excluded && !lineNames.includes(edition)));
  });
}

/** NVD's own constraints, and the CNA's and Bitnami's. Where NVD has no configuration, all count as the first kind. */
export function bySource({ id, nvd }: Vulnerability, constraints: Constraint[]) {
  const isSecond = ({ entry, span }: Constraint) => Boolean(nvd?.configured && (span.cna ?? entry.facts.id !== id));
  return { first: constraints.filter((constraint) => !isSecond(constraint)), second: constraints.filter(isSecond) };
}

/**
 * NVD's ranges win, and the second sources then only corroborate. They decide too where NVD names the product with no
 * usable range. Where NVD's configuration is about other products alone, it overrules them.
 */
export function weighSources(
  first: Constraint[],
  second: Constraint[],
  intervalOf: (span: Span) => Interval | null,
): ParsedConstraint[] {
  if (first.length === 0) return [];
  const usable = parseConstraints(first, intervalOf);
  const others = parseConstraints(second, intervalOf);
  if (!usable.some(isRange)) return [...usable, ...others];
  return [...usable, ...others.map((constraint) => ({ ...constraint, onlyCorroborates: true }))];
}
