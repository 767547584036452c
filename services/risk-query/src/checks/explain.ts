import type { CveDetail } from '@assay/api';
import { advisoryDetails, cveDetails, type Checked } from '@assay/domain';
import type { Pacer } from '@assay/runtime';
import { encode } from './encode.ts';

/** About a millisecond's work. */
const FINDINGS_PER_SLICE = 64;
const NO_DETAILS = '"cves":[],"advisories":[]';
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

/** Writes a result as `include=cves` asks for it, a few findings at a time. `brief` leaves out the text of its CVEs. */
export async function writeExplained(
  { result, findings: find }: Checked,
  brief: boolean,
  pace: Pacer,
  write: (json: string) => void,
): Promise<void> {
  if (!result.supported) return write(encode(result));
  const findings = find();

  async function writeList(detailsOf: (some: typeof findings) => object[]): Promise<void> {
    for (let at = 0, separator = ''; at < findings.length; at += FINDINGS_PER_SLICE) {
      if (pace.due()) await pace.rest();
      const details = detailsOf(findings.slice(at, at + FINDINGS_PER_SLICE));
      if (details.length === 0) continue;
      write(separator + JSON.stringify(details).slice(1, -1));
      separator = ',';
    }
  }

  const note = brief && result.cve_ids?.length ? [result.note, BRIEF_NOTE].filter(Boolean).join(' ') : result.note;
  // Quotes inside a string are escaped, so only the fields themselves can match.
  const [before, after] = encode({ ...result, cves: [], advisories: [], note }).split(NO_DETAILS);
  write(`${before}"cves":[`);
  await writeList(brief ? (some) => cveDetails(some).map(briefly) : cveDetails);
  write('],"advisories":[');
  await writeList(advisoryDetails);
  write(`]${after}`);
}
