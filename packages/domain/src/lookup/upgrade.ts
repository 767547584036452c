// Whether the version to move to is itself blocked, and which one is not.
import type { ResultContext } from '@assay/contracts';
import type { LoadedCandidate } from '../check/choose.ts';
import { evaluate } from '../check/evaluate.ts';
import { blocks, judge } from '../check/judge.ts';
import { firstClearFix, type Assessment } from '../risk/assess.ts';
import type { Vulnerability } from '../risk/vulnerability.ts';

export const isBlocked = ({ candidate, data }: LoadedCandidate, version: string) =>
  judge(evaluate(candidate, version, data)).verdict === 'block';

export function upgradeFrom(
  version: string,
  { findings, risk: { fixed_version } }: Assessment,
  { candidate, data }: LoadedCandidate,
): ResultContext['upgrade'] {
  const location = data?.index.locate(version, candidate.build);
  if (!location?.timeline) return null;
  const { timeline, segment } = location;
  const isCompromised = (other: string) => data?.incidents?.isCompromised(other) ?? false;
  // Without `distribution`, the version that is given is the one compared.
  const asGiven = { candidate: { ...candidate, distribution: undefined }, data };

  /** The lowest fix that has none of these flaws, and none that blocks. */
  function unblockedWithout(flaws: Vulnerability[]) {
    const unwanted = new Set(flaws);
    const ranges = timeline.ranges.filter(
      ([first]) => first && (blocks(first.vulnerability.state) || unwanted.has(first.vulnerability)),
    );
    return firstClearFix(timeline, segment, ranges, isCompromised);
  }

  const found = findings().map(({ vulnerability }) => vulnerability);
  const major = found.filter(({ minor }) => !minor);
  // From a blocked version, one that only warns is a step forward even if it keeps some of the same flaws.
  const unblocked =
    unblockedWithout(major.length > 0 ? major : found) ?? (isBlocked(asGiven, version) ? unblockedWithout([]) : null);
  return {
    fixed_version,
    fixed_is_blocked: fixed_version !== null && isBlocked(asGiven, fixed_version),
    unblocked_version: unblocked,
  };
}
