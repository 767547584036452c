import type { SupplyChain, Typosquat } from '@assay/api';
import { assess, type Assessment } from '../risk/assess.ts';
import { buildTimeline } from '../risk/timeline.ts';
import { semver } from '../versions/semver.ts';
import type { PackageData } from './package-data.ts';
import type { Candidate } from './resolve.ts';

/** What is known about one version. It is the same for every account. */
export type Evaluation = {
  incident: SupplyChain | null;
  lookAlike: Typosquat | null;
  note: string | undefined;
} & (
  | { coverage: 'full' | 'partial'; assessment: Assessment }
  | { coverage: 'none'; reason: 'unknown_product' | 'unrecognized_version' }
);

const NO_ADVISORIES = {
  timeline: buildTimeline({ scheme: semver, vulnerabilities: [], unconfirmed: [] }),
  segment: 0,
  note: undefined,
};

/**
 * The second stage of a check: the findings and the incident for one version. `data` is undefined for a candidate
 * without a target. A caller may pass an `assessSegment` that remembers its results.
 */
export function evaluate(
  { incomplete, lookAlike }: Candidate,
  version: string,
  data: PackageData | undefined,
  assessSegment = assess,
): Evaluation {
  if (!data) return { coverage: 'none', reason: 'unknown_product', incident: null, lookAlike, note: undefined };
  const { index, incidents } = data;
  const incident = incidents?.supplyChain(version) ?? null;
  const compromised = incident?.compromised ?? false;

  const located = index.locate(version);
  // Malware is reported even when its version cannot be compared with the advisories.
  const location = !located.timeline && compromised ? NO_ADVISORIES : located;
  const { note } = location;
  if (!location.timeline) return { coverage: 'none', reason: 'unrecognized_version', incident: null, lookAlike, note };

  const isCompromised = (fix: string) => incidents?.isCompromised(fix) ?? false;
  const assessment = assessSegment(location.timeline, location.segment, { compromised, isCompromised });
  return { coverage: incomplete ? 'partial' : 'full', assessment, incident, lookAlike, note };
}
