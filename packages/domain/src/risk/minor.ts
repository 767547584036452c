// Which findings are listed and do not block.
import type { Condition } from '@assay/api';
import type { Facts } from '@assay/contracts';

export const UNIMPORTANT = 'unimportant';

/** `urgencies` are what a distribution says of the flaw in the release that is asked about. */
export function whyMinor(isCve: boolean, records: Facts[], urgencies: string[]): Condition | undefined {
  if (urgencies.length > 0 && urgencies.every((urgency) => urgency === UNIMPORTANT))
    return { kind: 'unimportant', text: 'The distribution calls it unimportant.' };

  const notice = records.find((facts) => facts.notice)?.notice;
  if (notice === undefined) return undefined;
  // Another database's copy has no field for a notice. It makes a flaw of it only with a CVE, or for unsound code.
  const isFlaw = records.some((facts) => !facts.notice) && (isCve || notice === 'unsound');
  return isFlaw ? undefined : { kind: 'notice', text: `It is a notice (${notice}), and not a vulnerability.` };
}
