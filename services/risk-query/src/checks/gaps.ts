// Which results are left as gaps.
import type { CheckResult } from '@assay/api';
import { outlineOf, type CheckTuple, type Gap } from '@assay/contracts';
import type { Checked } from '@assay/domain';

/** Usual sizes in JSON. */
const BYTES = { result: 700, id: 17, finding: 650, briefFinding: 240 };
/** A result up to this size is never a gap, and one above the next always is. */
const SMALL_BYTES = 2 * 1024;
const LARGE_BYTES = 128 * 1024;
/** How much of one reply the results between those sizes may take. */
const ROOM_BYTES = 512 * 1024;

const findingsIn = ({ cve_ids, advisory_ids }: CheckResult) => (cve_ids?.length ?? 0) + (advisory_ids?.length ?? 0);

function plainBytes(result: CheckResult): number {
  const ids =
    findingsIn(result) + (result.unconfirmed_cve_ids?.length ?? 0) + (result.compromised_versions?.length ?? 0);
  return BYTES.result + ids * BYTES.id + (result.supply_chain?.description?.length ?? 0);
}

/** Makes the function that gives, for each result of one reply in turn, the gap that takes its place, if any. */
export function gapChooser() {
  let room = ROOM_BYTES;
  return (check: CheckTuple, { result }: Checked): Gap | undefined => {
    const [plain, details] = [plainBytes(result), check[3] ? findingsIn(result) : 0];
    const bytes = plain + details * BYTES.finding;
    if (bytes <= SMALL_BYTES) return undefined;
    if (bytes <= Math.min(LARGE_BYTES, room)) return void (room -= bytes);
    return { ...outlineOf(result), check, bytes, briefBytes: plain + details * BYTES.briefFinding };
  };
}
