import type { CheckResult, CveDetail } from '@assay/api';
import { Rejected } from '@assay/runtime';

const MIB = 1024 * 1024;
/** A finding's text and references triple its size, and one old kernel has thousands of findings. */
const LIMITS = { explained: 100 * MIB, whole: 500 * MIB };

const BRIEF_NOTE = 'The answer is large, so these findings come without their text. Check this item alone for it.';

const briefly = (cve: CveDetail): CveDetail => ({
  cve_id: cve.cve_id,
  cvss_score: cve.cvss_score,
  actively_exploited: cve.actively_exploited,
  remote_exploitable: cve.remote_exploitable,
  epss_score: cve.epss_score,
  epss_percentile: cve.epss_percentile,
  risk_state: cve.risk_state,
  matched: cve.matched,
});

const brief = (result: CheckResult): CheckResult =>
  result.cves?.length
    ? { ...result, cves: result.cves.map(briefly), note: [result.note, BRIEF_NOTE].filter(Boolean).join(' ') }
    : result;

/** Encodes the results of one reply. As the reply grows, their findings first get brief, and then it is refused. */
export function sizedReply(limits = LIMITS) {
  let chars = 0;
  return (result: CheckResult | null, encode: (result: CheckResult | null) => string): string => {
    const json = encode(result && chars > limits.explained ? brief(result) : result);
    if ((chars += json.length) <= limits.whole) return json;
    throw new Rejected(
      'too_large',
      `The answer would be larger than the limit of ${limits.whole / MIB} MiB. Send fewer items, or leave out include=cves.`,
    );
  };
}
