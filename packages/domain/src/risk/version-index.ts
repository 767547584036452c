import type { Span } from '@assay/contracts';
import type { Interval } from '../ranges/span.ts';
import { HIGHEST, LOWEST, type Key } from '../versions/key.ts';
import type { Constraint, ParsedConstraint, Timeline } from './timeline.ts';
import type { Vulnerability } from './vulnerability.ts';

/** Where a version falls. The timeline is null when the version cannot be read, and the note then says what to give. */
export type Location = { timeline: Timeline; segment: number; note?: string } | { timeline: null; note: string };

/** What a version does not tell about the package of a distribution. */
export interface Build {
  /** The version lacks an epoch because its source never tells one, and not because it is 0. */
  epochUnknown?: boolean;
  /** The rpm module stream that it is from. */
  stream?: string;
}

/** The advisories of one product or package, ready to be asked about any version. */
export interface VersionIndex {
  locate(version: string, build?: Build): Location;
}

const EVERYTHING: Interval = { low: LOWEST, high: HIGHEST };

/** The key of a listed version that the scheme cannot read, such as `2004d` or `xp sp3`. It matches only the same text. */
export const literalKey = (version: string) => `\u{1}${version.trim().toLowerCase().replace(/[-_ ]/g, ' ')}`;
export const literalInterval = (key: Key): Interval => ({ low: key, high: `${key}\0` });

export const constraintsOf = ({ entries }: Vulnerability): Constraint[] =>
  entries.flatMap((entry) => entry.spans.map((span) => ({ entry, span })));

/** Leaves out the constraints for which `intervalOf` has no interval. */
export function parseConstraints(
  constraints: Constraint[],
  intervalOf: (span: Span) => Interval | null,
): ParsedConstraint[] {
  return constraints.flatMap(({ entry, span, onlyCorroborates }) => {
    const interval = intervalOf(span);
    return interval ? [{ entry, span, onlyCorroborates, interval }] : [];
  });
}

/**
 * For a vulnerability with no comparable constraint. It matches every version when no advisory of the package or
 * product names a version. Otherwise it does so only when it is in KEV and says `*`.
 */
export const parseUnversioned = (
  constraints: Constraint[],
  { exploited }: Vulnerability,
  othersNameVersions: boolean,
) =>
  parseConstraints(constraints, (span) =>
    !othersNameVersions || (exploited && span.unversioned === '*') ? EVERYTHING : null,
  );

export const joinNotes = (first: string | undefined, second: string | undefined) =>
  first && second ? `${first} ${second}` : (first ?? second);
