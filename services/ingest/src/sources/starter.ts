import { STARTER_FEED, type Span } from '@assay/contracts';
import { parseComparators } from '@assay/domain';
import { scoreVector } from '../formats/cvss.ts';
import { popularRecord } from '../formats/names.ts';
import type { SourceRecord } from '../source.ts';
import { EXPLOITED, FLAWS, INCIDENTS, POPULAR_PYPI } from './starter-data.ts';

const toSpan = (range: string): Span => parseComparators(range) ?? { exact: range.trim(), update: '-' };

/** Dated 0, so that the first real copy of any of these records replaces it. */
export function* starterRecords(): Iterable<SourceRecord> {
  for (const [id, subject, ranges, vector, description] of FLAWS) {
    const facts = { id, source: STARTER_FEED, cvss: scoreVector(`CVSS:3.1/${vector}`) };
    const spans = ranges.split('|').map(toSpan);
    yield {
      key: id,
      modifiedMs: 0,
      body: { kind: 'advisory', facts, description, published: null, affected: [{ subject, spans }] },
    };
  }
  for (const [ecosystem, name, versions, malware_type, description] of INCIDENTS) {
    const key = `${STARTER_FEED}:${ecosystem}:${name}`;
    const claim = {
      ecosystem,
      package: name,
      versions: versions.split(' '),
      source: STARTER_FEED,
      malware_type,
      description,
    };
    yield { key, modifiedMs: 0, body: null, claims: [claim] };
  }
  yield { key: 'kev', modifiedMs: 0, body: { kind: 'kev', cves: EXPLOITED } };
  yield popularRecord('pypi', POPULAR_PYPI, 0);
}
