// Which risk state one flaw has, and why.
import type { RiskState, Severity } from '@assay/api';
import type { Vector } from './cvss.ts';

export interface Level {
  state: Exclude<RiskState, 'none'>;
  /** Completes "The flaw has this level because ...". */
  because: string;
}

const LEVELS = {
  minor: { state: 'low', because: 'its source calls it unimportant, or only a notice' },
  exploited: { state: 'critical', because: 'it is exploited in the wild' },
  open: { state: 'high', because: 'it is reachable over a network without privileges' },
  privileged: { state: 'elevated', because: 'an attacker needs privileges' },
  local: { state: 'low', because: 'it is not reachable over a routed network' },
  labelledHigh: { state: 'high', because: 'it has no CVSS vector, and is labelled high or critical' },
  labelledLow: { state: 'low', because: 'it has no CVSS vector, and is labelled low' },
  unrated: { state: 'elevated', because: 'it has no CVSS vector, and no label settles it' },
} as const satisfies Record<string, Level>;

export function levelOf(
  minor: boolean,
  exploited: boolean,
  vector: Vector | undefined,
  labels: (string | undefined)[],
): Level {
  if (minor) return LEVELS.minor;
  if (exploited) return LEVELS.exploited;
  if (vector) return !vector.network ? LEVELS.local : vector.needsPrivileges ? LEVELS.privileged : LEVELS.open;
  const given = labels.filter((label) => label !== undefined);
  if (given.some((label) => label === 'critical' || label === 'high')) return LEVELS.labelledHigh;
  return given.length > 0 && given.every((label) => label === 'low') ? LEVELS.labelledLow : LEVELS.unrated;
}

/** A reader expects the level that stands as high on its scale as the severity does on its own. */
const HEIGHTS = { low: 0, medium: 1, elevated: 1, high: 2, critical: 3 };

/** A sentence that says why a flaw has its level, and whether that is above or below what its severity suggests. */
export function explainLevel({ state, because }: Level, severity: Severity | null): string {
  const shift = severity === null ? 0 : HEIGHTS[state] - HEIGHTS[severity];
  if (shift === 0) return `${because.charAt(0).toUpperCase()}${because.slice(1)}.`;
  if (shift > 0) return `Raised from ${severity}: ${because}.`;
  return `Lowered from ${severity}: ${state === 'high' ? 'it is not known to be exploited' : because}.`;
}
