import type { RiskState, Verdict } from '@assay/contracts';

interface Evidence {
  /** Undefined when the product or the version is not supported. */
  state: RiskState | undefined;
  compromised: boolean;
  typosquat: boolean;
  /** The answer comes from the starter set, in which finding nothing means nothing. */
  sample: boolean;
}

export function verdictOf({ state, compromised, typosquat, sample }: Evidence): Verdict {
  if (compromised || state === 'critical' || state === 'high') return 'block';
  if (typosquat || state === 'elevated' || state === 'low') return 'warn';
  return state === undefined || sample ? 'unknown' : 'allow';
}
