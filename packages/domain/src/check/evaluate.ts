import type { CheckResult, SupplyChain, Typosquat } from '@assay/api';
import { assess, type Assessment } from '../risk/assess.ts';
import { buildTimeline } from '../risk/timeline.ts';
import { semver } from '../versions/semver.ts';
import type { PackageData } from './package-data.ts';
import type { Candidate } from './candidate.ts';

/** Other software of the same name that may be what the user means, and that Assay cannot clear at this version. */
export interface Rival {
  slug: string;
  /** False for a well-known program about which nothing is known. */
  vulnerable: boolean;
}

/** What is known about one version. It is the same for every account. */
export type Evaluation = {
  incident: SupplyChain | null;
  /** The ids of the malware records that name the version. */
  records?: string[];
  /** The package's malicious versions and ranges, when it has an incident. */
  compromisedVersions?: string[];
  /** The package has an incident, no ordinary advisory, and no place on a popularity list. */
  onlyMalware?: boolean;
  /** The pipelines that reported this version as malware and then left it out, with no retraction. */
  droppedBy?: string[];
  lookAlike: Typosquat | null;
  rivals?: Rival[];
  /** How the version was read, or why it was not. */
  note: string | undefined;
} & (
  | { coverage: 'full' | 'partial'; assessment: Assessment }
  | { coverage: 'none'; reason: NonNullable<CheckResult['reason']> }
);

const never = () => false;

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
  { incomplete, lookAlike, rank, gap, distribution, build }: Candidate,
  version: string,
  data: PackageData | undefined,
  assessSegment = assess,
): Evaluation {
  if (!data)
    return { coverage: 'none', reason: gap?.reason ?? 'unknown_product', incident: null, lookAlike, note: undefined };
  const { index, incidents } = data;
  const incident = incidents?.supplyChain(version) ?? null;
  const compromised = incident?.compromised ?? false;

  const compromisedVersions = incidents?.compromisedVersions;
  const droppedBy = compromised ? undefined : incidents?.droppedBy(version);
  const onlyMalware = incidents !== undefined && data.advisories === 0 && rank === Infinity;

  const located = index.locate(distribution?.source_version ?? version, build);
  // Malware is reported even when its version cannot be compared with the advisories.
  const location = !located.timeline && compromised ? NO_ADVISORIES : located;
  const { note } = location;
  if (!location.timeline)
    return {
      coverage: 'none',
      reason: 'unrecognized_version',
      incident: null,
      compromisedVersions,
      onlyMalware,
      droppedBy,
      lookAlike,
      note,
    };

  const isCompromised = incidents?.isCompromised ?? never;
  const assessment = assessSegment(location.timeline, location.segment, { compromised, isCompromised });
  return {
    coverage: incomplete ? 'partial' : 'full',
    assessment,
    incident,
    records: compromised ? incidents?.recordsOf(version) : undefined,
    compromisedVersions,
    onlyMalware,
    droppedBy,
    lookAlike,
    note,
  };
}
