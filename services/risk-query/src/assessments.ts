import type { RiskState } from '@assay/api';
import { assess, type Incidents, type Timeline } from '@assay/domain';

const MAX_CHARS = 128 * 1024 * 1024;
const MAX_SHARED_CHARS = 512;

export interface Assessed {
  state: RiskState;
  /** The risk fields as JSON, without the braces. */
  json: string;
}

let byTimeline = new WeakMap<Timeline, Map<number, Assessed>>();
/** Segments in which nothing matches have the same few assessments, and share one copy of each. */
const byJson = new Map<string, Assessed>();
let chars = 0;

/**
 * All versions in one segment of a timeline share an assessment, so it is worked out and serialised once. A change to
 * the subject makes a new timeline, so nothing here can be outdated.
 */
export function assessed(
  timeline: Timeline,
  segment: number,
  incidents: Incidents | undefined,
  compromised: boolean,
  includeCves: boolean,
): Assessed {
  const key = segment * 4 + (compromised ? 2 : 0) + (includeCves ? 1 : 0);
  const known = byTimeline.get(timeline)?.get(key);
  if (known) return known;

  const risk = assess(timeline, segment, {
    includeCves,
    compromised,
    isCompromised: (version) => incidents?.isCompromised(version) ?? false,
  });
  const json = JSON.stringify(risk).slice(1, -1);
  if ((chars += json.length) > MAX_CHARS) {
    [byTimeline, chars] = [new WeakMap(), 0];
    byJson.clear();
  }
  const fresh = byJson.get(json) ?? { state: risk.risk_state, json };
  if (risk.risk_state === 'none' && json.length < MAX_SHARED_CHARS) byJson.set(json, fresh);
  byTimeline.set(timeline, (byTimeline.get(timeline) ?? new Map<number, Assessed>()).set(key, fresh));
  return fresh;
}
