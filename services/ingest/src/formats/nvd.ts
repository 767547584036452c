import { CVE_ID } from '@assay/api';
import type { Advisory, Cvss } from '@assay/contracts';
import { bestCvss } from '@assay/domain';
import { z } from 'zod';
import type { Bytes } from '../read/bytes.ts';
import { arrayElements } from '../read/json-array.ts';
import type { Item, SourceRecord } from '../source.ts';
import { cnaSpans, cnaSpansBeside } from './cna.ts';
import { Configurations, configuredSpans } from './nvd-configurations.ts';
import { clip, groupSpans, hasInjection, parseOrThrow, readRecord, Time } from './record.ts';
import { referencesOf } from './references.ts';
import { isOnWindows } from './text-platform.ts';
import { textBoundsOf, textFixesOf } from './text-versions.ts';

const Metrics = z
  .array(
    z.object({
      type: z.string().optional(),
      cvssData: z.object({ vectorString: z.string(), baseScore: z.number().optional() }).optional(),
    }),
  )
  .optional();
const Texts = z.array(z.object({ lang: z.string().optional(), value: z.string() })).default([]);

const NvdRecord = z.object({
  cve: z.object({
    id: z.string().regex(CVE_ID, 'must be a CVE id'),
    published: Time.optional(),
    lastModified: Time,
    vulnStatus: z.string().optional(),
    descriptions: Texts,
    metrics: z
      .object({ cvssMetricV31: Metrics, cvssMetricV30: Metrics, cvssMetricV40: Metrics, cvssMetricV2: Metrics })
      .default({}),
    weaknesses: z.array(z.object({ description: Texts })).default([]),
    configurations: Configurations,
    cveTags: z.array(z.object({ tags: z.array(z.string()) })).catch([]),
    references: z.unknown().optional(),
    affected: z.unknown().optional(),
  }),
});
type Cve = z.infer<typeof NvdRecord>['cve'];

const METRIC_VERSIONS = {
  cvssMetricV31: '3.1',
  cvssMetricV30: '3.0',
  cvssMetricV40: '4.0',
  cvssMetricV2: '2.0',
} as const;

function cvssOf({ metrics }: Cve): Cvss | undefined {
  return bestCvss(
    Object.entries(METRIC_VERSIONS).flatMap(([name, version]) =>
      (metrics[name as keyof typeof metrics] ?? []).map(
        ({ type, cvssData }) =>
          cvssData && {
            version,
            vector: cvssData.vectorString,
            score: cvssData.baseScore ?? null,
            primary: type === 'Primary',
          },
      ),
    ),
  );
}

/** NVD's matches, and beside them the CNA's own for those products. Without NVD's, the CNA's stand alone. */
function affectedBy(cve: Cve): { configured: boolean; affected: Advisory['affected'] } {
  const nvd = [...configuredSpans(cve.configurations)];
  if (nvd.length === 0) return { configured: false, affected: groupSpans(cnaSpans(cve.affected)) };
  return { configured: true, affected: groupSpans([...nvd, ...cnaSpansBeside(nvd, cve.affected)]) };
}

export function fromNvd(json: unknown): SourceRecord {
  const { cve } = parseOrThrow(NvdRecord, json);
  const description = (cve.descriptions.find(({ lang }) => lang?.startsWith('en')) ?? cve.descriptions[0])?.value ?? '';
  const rejected = cve.vulnStatus === 'Rejected' || description.startsWith('** REJECT **');
  const disputed =
    cve.cveTags.some(({ tags }) => tags.includes('disputed')) || description.startsWith('** DISPUTED **');
  const { configured, affected } = rejected ? { configured: false, affected: [] } : affectedBy(cve);
  return {
    key: cve.id,
    modifiedMs: cve.lastModified,
    blank: !rejected && affected.length === 0,
    body: {
      kind: 'advisory',
      facts: {
        id: cve.id,
        source: configured || affected.length === 0 ? 'nvd' : 'cna',
        cvss: cvssOf(cve),
        injection: hasInjection(cve.weaknesses.flatMap((weakness) => weakness.description.map(({ value }) => value))),
        textBounds: textBoundsOf(description),
        textFixes: affected.length > 1 ? undefined : textFixesOf(description),
        configured: configured || undefined,
        rejected: rejected || undefined,
        disputed: disputed || undefined,
        onWindows: isOnWindows(description),
      },
      description: clip(description),
      references: referencesOf(cve.references),
      published: cve.published === undefined ? null : new Date(cve.published).toISOString(),
      affected,
    },
  };
}

/** Reads a feed file or an API page. Both have the same shape. */
export async function* readNvd(bytes: Bytes): AsyncIterable<Item> {
  let position = 0;
  for await (const text of arrayElements(bytes, 'vulnerabilities'))
    yield readRecord(text, `record ${++position}`, fromNvd);
}
