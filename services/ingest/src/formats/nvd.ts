import { CVE_ID } from '@assay/api';
import type { Cvss, Span } from '@assay/contracts';
import { bestCvss, parseCpe } from '@assay/domain';
import { z } from 'zod';
import type { Bytes } from '../read/bytes.ts';
import { arrayElements } from '../read/json-array.ts';
import type { Item, SourceRecord } from '../source.ts';
import { cnaSpans } from './cna.ts';
import { clip, groupSpans, hasInjection, parseOrThrow, readRecord, Time } from './record.ts';

const Bound = z.string().nullish();
const CpeMatch = z.object({
  vulnerable: z.boolean(),
  criteria: z.string(),
  versionStartIncluding: Bound,
  versionStartExcluding: Bound,
  versionEndIncluding: Bound,
  versionEndExcluding: Bound,
});
const Metrics = z
  .array(
    z.object({
      type: z.string().optional(),
      cvssData: z.object({ vectorString: z.string(), baseScore: z.number().optional() }).optional(),
    }),
  )
  .optional();
const Texts = z.array(z.object({ lang: z.string().optional(), value: z.string() })).default([]);
const Node = z.object({ negate: z.boolean().optional(), cpeMatch: z.array(CpeMatch).default([]) });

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
    configurations: z.array(z.object({ negate: z.boolean().optional(), nodes: z.array(Node).default([]) })).default([]),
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

const boundOf = (text: string | null | undefined) =>
  text && text !== '*' && text !== '-' ? text.replaceAll('\\', '') : undefined;

function* configuredSpans({ configurations }: Cve): Iterable<[string, Span]> {
  for (const node of configurations.flatMap(({ negate, nodes }) => (negate ? [] : nodes))) {
    for (const match of node.negate ? [] : node.cpeMatch) {
      if (!match.vulnerable) continue;
      const cpe = parseCpe(match.criteria);
      if (!cpe) throw new Error(`"${clip(match.criteria, 80)}" is not a CPE`);
      const { product, version, update, edition } = cpe;
      const from = boundOf(match.versionStartIncluding);
      const after = boundOf(match.versionStartExcluding);
      const fixed = boundOf(match.versionEndExcluding);
      const through = boundOf(match.versionEndIncluding);
      let span: Span;
      if (from ?? after ?? fixed ?? through) span = { from, after, fixed, through, update, edition };
      else if (version === '*' || version === '-') span = { unversioned: version, edition };
      else span = { exact: version, update, edition };
      yield [`cpe:${product}`, span];
    }
  }
}

const TEXT_BOUND =
  /(?:\b(?:before|prior to|through|up to(?:,? and including,?)?|(?:fixed|patched) in|earlier than)|<=?) ?(?:versions? )?v?(\d+(?:\.\d+)+[\w-]*)|\b(\d+(?:\.\d+)+\w*) (?:and|or) (?:earlier|prior|below|older)/g;

function textBoundsOf(description: string): string[] | undefined {
  const bounds = new Set([...description.matchAll(TEXT_BOUND)].map((match) => match[1] ?? match[2] ?? ''));
  return bounds.size > 0 ? [...bounds].slice(0, 16) : undefined;
}

export function fromNvd(json: unknown): SourceRecord {
  const { cve } = parseOrThrow(NvdRecord, json);
  const description = (cve.descriptions.find(({ lang }) => lang?.startsWith('en')) ?? cve.descriptions[0])?.value ?? '';
  const rejected = cve.vulnStatus === 'Rejected' || description.startsWith('** REJECT **');
  const fromConfiguration = rejected ? [] : groupSpans(configuredSpans(cve));
  const configured = fromConfiguration.length > 0;
  const affected = configured || rejected ? fromConfiguration : groupSpans(cnaSpans(cve.affected));
  return {
    key: cve.id,
    modifiedMs: cve.lastModified,
    body: {
      kind: 'advisory',
      facts: {
        id: cve.id,
        source: configured || affected.length === 0 ? 'nvd' : 'cna',
        cvss: cvssOf(cve),
        injection: hasInjection(cve.weaknesses.flatMap((weakness) => weakness.description.map(({ value }) => value))),
        textBounds: textBoundsOf(description),
        configured: configured || undefined,
        rejected: rejected || undefined,
      },
      description: clip(description),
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
