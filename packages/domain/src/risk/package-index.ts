import type { EcosystemId } from '@assay/api';
import type { Span } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { toUsableInterval, versionsIn } from '../ranges/span.ts';
import { horizonOf } from '../versions/horizon.ts';
import { offerVersionIn } from '../versions/printed.ts';
import { hasLeftYears, isYear } from '../versions/years.ts';
import { closeOpenEnds } from './constraints.ts';
import { buildTimeline, type Timeline } from './timeline.ts';
import {
  constraintsOf,
  literalInterval,
  literalKey,
  parseConstraints,
  parseUnversioned,
  type VersionIndex,
} from './version-index.ts';
import { groupVulnerabilities, type AffectedEntry, type Signals, type Vulnerability } from './vulnerability.ts';

export function buildPackageIndex(
  ecosystem: EcosystemId,
  entries: AffectedEntry[],
  signals: Signals,
  incidentFixes: string[] = [],
): VersionIndex {
  const { scheme, versionHint, repairsRanges } = ECOSYSTEMS[ecosystem];
  const spans = entries.flatMap((entry) => entry.spans);
  const hasVersions = spans.some((span) => !span.unversioned);
  const literals = new Set(
    spans.flatMap(({ exact }) => (exact === undefined || scheme.parse(exact) !== null ? [] : [literalKey(exact)])),
  );
  const known = groupVulnerabilities(entries, signals).map((vulnerability) => {
    const given = constraintsOf(vulnerability);
    // NVD's text is left out, because it is often about a library that the package only bundles.
    const textFixes = vulnerability.entries.flatMap(({ facts }) => facts.textFixes ?? []);
    return { vulnerability, all: repairsRanges ? closeOpenEnds(given, given, textFixes, scheme) : given };
  });
  const leftYears =
    repairsRanges &&
    spans.some((span) => versionsIn(span).some(isYear)) &&
    hasLeftYears(
      known.map(({ vulnerability: { year }, all }) => ({
        year,
        versions: all.flatMap(({ span }) => (span.exact === undefined ? versionsIn(span) : [])),
      })),
    );

  /** `years` says which of a project's two numberings is asked about, and is undefined when it has only one. */
  function timelineOf(years: boolean | undefined): Timeline {
    const isComparable = (version: string) => years === undefined || isYear(version) === years;
    const intervalOf = (span: Span) => {
      if (span.exact === undefined) return versionsIn(span).every(isComparable) ? toUsableInterval(span, scheme) : null;
      const key = literalKey(span.exact);
      return literals.has(key) ? literalInterval(key) : toUsableInterval(span, scheme);
    };
    const unconfirmed: Vulnerability[] = [];
    const vulnerabilities = known.map(({ vulnerability, all }) => {
      let constraints = parseConstraints(all, intervalOf);
      if (constraints.length === 0) constraints = parseUnversioned(all, vulnerability, hasVersions);
      if (constraints.length < all.length) unconfirmed.push(vulnerability);
      return { vulnerability, constraints };
    });
    return buildTimeline({
      scheme,
      vulnerabilities,
      unconfirmed,
      otherFixes: incidentFixes,
      mayRecommend: isComparable,
    });
  }

  const timeline = timelineOf(leftYears ? false : undefined);
  const yearTimeline = leftYears ? timelineOf(true) : undefined;
  const farBeyond = horizonOf(spans.flatMap(versionsIn));

  return {
    locate(version) {
      const key = scheme.parse(version) ?? (literals.has(literalKey(version)) ? literalKey(version) : null);
      if (key === null) return { timeline: null, note: `Give ${versionHint}.${offerVersionIn(version)}` };
      const chosen = yearTimeline && isYear(version.trim()) ? yearTimeline : timeline;
      const segment = chosen.segmentOf(key);
      return { timeline: chosen, segment, note: farBeyond(version) };
    },
  };
}
