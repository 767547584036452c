import type { RiskState, Verdict } from '@assay/api';

interface Evidence {
  /** Undefined when the product or the version is not supported. */
  state: RiskState | undefined;
  compromised: boolean;
  typosquat: boolean;
  /** So little is loaded that finding nothing means nothing. */
  incomplete: boolean;
}

export function verdictOf({ state, compromised, typosquat, incomplete }: Evidence): Verdict {
  if (compromised || state === 'critical' || state === 'high') return 'block';
  if (typosquat || state === 'elevated' || state === 'low') return 'warn';
  return state === undefined || incomplete ? 'unknown' : 'allow';
}
