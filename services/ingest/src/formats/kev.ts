import { CVE_ID } from '@assay/api';
import { z } from 'zod';
import { readText, type Bytes } from '../read/bytes.ts';
import { DOCUMENT, parseWithin } from '../read/limits.ts';
import type { Item } from '../source.ts';
import { parseOrThrow, Time } from './record.ts';

const Catalog = z.object({
  dateReleased: Time.optional(),
  count: z.coerce.number().optional(),
  vulnerabilities: z.array(z.object({ cveID: z.string() }).catch({ cveID: '' })),
});

/** The whole catalogue is one record, so that a CVE that CISA removes is removed here too. */
export async function* readKev(bytes: Bytes): AsyncIterable<Item> {
  const json = parseWithin(DOCUMENT, await readText(bytes));
  const { dateReleased, count, vulnerabilities } = parseOrThrow(Catalog, json, 'the catalogue');
  if (vulnerabilities.length < (count ?? 0))
    throw new Error(`it holds ${vulnerabilities.length} entries, but its "count" is ${count}`);
  const cves = new Set<string>();
  for (const [at, { cveID }] of vulnerabilities.entries()) {
    const id = cveID.trim().toUpperCase();
    if (CVE_ID.test(id)) cves.add(id);
    else yield { skipped: `entry ${at + 1}: "${cveID.slice(0, 40)}" is not a CVE id` };
  }
  if (cves.size > 0)
    yield {
      key: 'kev',
      entries: cves.size,
      modifiedMs: dateReleased ?? Date.now(),
      body: { kind: 'kev', cves: [...cves].sort() },
    };
}
