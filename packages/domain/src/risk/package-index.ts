import type { EcosystemId } from '@assay/api';
import type { Span } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { toInterval } from '../ranges/span.ts';
import { buildTimeline } from './timeline.ts';
import { constraintsOf, parseConstraints, parseUnversioned, type VersionIndex } from './version-index.ts';
import { groupVulnerabilities, type AffectedEntry, type Signals } from './vulnerability.ts';

/** The key of a listed version that the scheme cannot read, such as `2004d`. It matches only the same text. */
const literalKey = (version: string) => `\u{1}${version.trim().toLowerCase()}`;

export function buildPackageIndex(
  ecosystem: EcosystemId,
  entries: AffectedEntry[],
  signals: Signals,
  incidentFixes: string[] = [],
): VersionIndex {
  const { scheme, versionHint } = ECOSYSTEMS[ecosystem];
  const literals = new Set<string>();
  const intervalOf = (span: Span) => {
    if (span.exact === undefined || scheme.parse(span.exact) !== null) return toInterval(span, scheme);
    const key = literalKey(span.exact);
    literals.add(key);
    return { low: key, high: `${key}\0` };
  };

  const hasVersions = entries.some(({ spans }) => spans.some((span) => !span.unversioned));
  const unconfirmed: string[] = [];
  const vulnerabilities = groupVulnerabilities(entries, signals).map((vulnerability) => {
    const all = constraintsOf(vulnerability);
    let constraints = parseConstraints(all, intervalOf);
    if (constraints.length === 0) constraints = parseUnversioned(all, vulnerability, hasVersions);
    if (constraints.length < all.length && vulnerability.isCve) unconfirmed.push(vulnerability.id);
    return { vulnerability, constraints };
  });
  const timeline = buildTimeline({ scheme, vulnerabilities, unconfirmed, otherFixes: incidentFixes });

  return {
    locate(version) {
      const key = scheme.parse(version) ?? (literals.has(literalKey(version)) ? literalKey(version) : null);
      if (key === null) return { timeline: null, note: `Give ${versionHint}.` };
      return { timeline, segment: timeline.segmentOf(key) };
    },
  };
}
