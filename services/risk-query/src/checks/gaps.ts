// Which results are left as gaps.
import { outlineOf, type CheckTuple, type Gap } from '@assay/contracts';
import type { Checked } from '@assay/domain';

/** Usual sizes in JSON. */
const BYTES = { result: 700, id: 17, finding: 650, briefFinding: 240 };
/** A result up to this size is never a gap, and one above the next always is. */
const SMALL_BYTES = 2 * 1024;
const LARGE_BYTES = 128 * 1024;
/** How much of one reply the results between those sizes may take. */
const ROOM_BYTES = 512 * 1024;

function plainBytes({ result, findings }: Checked): number {
  const ids = findings.length + (result.unconfirmed_cve_ids?.length ?? 0) + (result.compromised_versions?.length ?? 0);
  return BYTES.result + ids * BYTES.id + (result.supply_chain?.description?.length ?? 0);
}

/** Makes the function that gives, for each result of one reply in turn, the gap that takes its place, if any. */
export function gapChooser() {
  let room = ROOM_BYTES;
  return (check: CheckTuple, checked: Checked): Gap | undefined => {
    const [plain, details] = [plainBytes(checked), check[3] ? checked.findings.length : 0];
    const bytes = plain + details * BYTES.finding;
    if (bytes <= SMALL_BYTES) return undefined;
    if (bytes <= Math.min(LARGE_BYTES, room)) return void (room -= bytes);
    return { ...outlineOf(checked.result), check, bytes, briefBytes: plain + details * BYTES.briefFinding };
  };
}
