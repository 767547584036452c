import { assess, type Assessment, type Timeline } from '@assay/domain';

const MAX_BYTES = 96 * 1024 * 1024;
/** An estimate that includes the JSON which `encode` keeps for an assessment. */
const BASE_BYTES = 1000;
const BYTES_PER_ID = 30;

let byTimeline = new WeakMap<Timeline, Map<number, Assessment>>();
let bytes = 0;

/**
 * `assess`, worked out once per segment of a timeline. A change to a package's records makes a new timeline, so no
 * entry can be outdated. The cache starts again when it is full.
 */
export const cachedAssess: typeof assess = (timeline, segment, malware) => {
  const key = segment * 2 + Number(malware.compromised);
  const known = byTimeline.get(timeline)?.get(key);
  if (known) return known;

  const assessment = assess(timeline, segment, malware);
  const { cve_ids, advisory_ids, unconfirmed_cve_ids } = assessment.risk;
  bytes += BASE_BYTES + BYTES_PER_ID * (cve_ids.length + advisory_ids.length + unconfirmed_cve_ids.length);
  if (bytes > MAX_BYTES) [byTimeline, bytes] = [new WeakMap(), 0];
  byTimeline.set(timeline, (byTimeline.get(timeline) ?? new Map<number, Assessment>()).set(key, assessment));
  return assessment;
};
