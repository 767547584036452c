import type { CheckResult } from '@assay/api';
import type { ResultContext } from '@assay/contracts';

export interface Advice {
  /** The version that leads. It is never one that is blocked. */
  moveTo?: string;
  /** Stands in its place when there is none. */
  headline?: string;
  remarks: string[];
}

/** Which version to recommend. Until `context` is known, only a version free of every advisory can be trusted. */
export function adviceFor(
  result: CheckResult,
  context: ResultContext['upgrade'] | undefined,
  dispute?: ResultContext['dispute'],
): Advice | undefined {
  const { fixed_version: fixed = null, safe_version: safe, fix_inferred, risk_state = 'none', supply_chain } = result;
  if (risk_state === 'none' && !supply_chain?.compromised) return undefined;
  // The context is worked out after the result, so it may rest on newer data.
  const upgrade = context?.fixed_version === fixed ? context : undefined;
  const unblocked = upgrade?.unblocked_version;
  const moveTo = safe ?? unblocked ?? undefined;
  if (dispute && dispute.version === moveTo)
    return { moveTo: dispute.instead, remarks: [`${moveTo} is blocked as ${dispute.namesake}.`] };
  const drawback = upgrade?.fixed_is_blocked ? 'is itself blocked' : 'other advisories affect it';

  const remarks = [
    safe ? 'Free of every known advisory.' : unblocked && 'Not blocked, but advisories still affect it.',
    unblocked && ![moveTo, fixed].includes(unblocked) && `${unblocked} is nearer and not blocked, but has advisories.`,
    fixed && fixed !== moveTo && `${fixed} fixes these findings, but ${drawback}.`,
    upgrade && !moveTo && !fixed && result.verdict === 'block' && 'No later version is known that is not blocked.',
    fix_inferred && fixed === moveTo && 'Inferred from where the affected range ends.',
  ].filter((remark) => typeof remark === 'string');

  if (moveTo) return { moveTo, remarks };
  if (supply_chain?.compromised) return { headline: 'Remove this version.', remarks };
  if (!fixed) return { headline: 'No fixed version is known.', remarks };
  return { headline: upgrade ? 'Every known fix is itself blocked.' : 'No version is known to be clear.', remarks };
}
