// A record's extras are its entries and claims in ecosystems other than npm, PyPI and Bitnami. The reader of format
// version 1 leaves them out, so a stored record may lack them, or have them from an older copy than the rest.
import { isBaseEcosystem } from '@assay/api';
import type { Advisory } from '@assay/contracts';
import { splitSubject } from '@assay/domain';
import type { SourceRecord } from './source.ts';

export type Content = Pick<SourceRecord, 'body' | 'claims'>;

export const isExtra = (ecosystem: string) => !isBaseEcosystem(ecosystem) && ecosystem !== 'bitnami';

const isExtraEntry = ({ subject }: { subject: string }) => isExtra(splitSubject(subject)[0]);
const advisoryIn = ({ body }: Content) => (body?.kind === 'advisory' ? body : undefined);

function entriesOf(content: Content): Advisory['affected'] {
  const advisory = advisoryIn(content);
  return [...(advisory?.affected ?? []), ...(advisory?.malicious ?? [])];
}

export const hasExtras = (content: Content) => entriesOf(content).some(isExtraEntry);
export const hasBaseEntries = (content: Content) => !entriesOf(content).every(isExtraEntry);

/** The stored record, with the extras of an older copy. One that was stored empty may be withdrawn, and stays empty. */
export function withExtras(stored: Content, older: Content): Content {
  const [ours, theirs] = [advisoryIn(stored), advisoryIn(older)];
  const advisory = ours ?? theirs;
  if (!advisory || (!ours && !stored.claims?.length)) return stored;

  const merged = (list: 'affected' | 'malicious') => [
    ...(ours?.[list] ?? []).filter((entry) => !isExtraEntry(entry)),
    ...(theirs?.[list] ?? []).filter(isExtraEntry),
  ];
  const malicious = merged('malicious');
  return {
    body: { ...advisory, affected: merged('affected'), malicious: malicious.length > 0 ? malicious : undefined },
    claims: [
      ...(stored.claims ?? []).filter(({ ecosystem }) => !isExtra(ecosystem)),
      ...(older.claims ?? []).filter(({ ecosystem }) => isExtra(ecosystem)),
    ],
  };
}
