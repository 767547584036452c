import type { Span } from '@assay/contracts';
import { cnaSubjects, complement, parseComparators, parseCpe, productScheme, slugsOf } from '@assay/domain';
import { z } from 'zod';
import { limitSpans, parseOrThrow } from './record.ts';

const Version = z.object({
  version: z.string(),
  status: z.string(),
  versionType: z.string().optional(),
  lessThan: z.string().optional(),
  lessThanOrEqual: z.string().optional(),
  changes: z.array(z.object({ at: z.string(), status: z.string() })).default([]),
});
type Version = z.infer<typeof Version>;

const Product = z.object({
  vendor: z.string().default(''),
  product: z.string().default(''),
  packageName: z.string().optional(),
  cpes: z.array(z.string()).default([]),
  defaultStatus: z.string().optional(),
  versions: z.array(Version).default([]),
});
type Product = z.infer<typeof Product>;

const Affected = z.array(z.object({ affectedData: z.array(Product).default([]) })).nullish();

const scheme = productScheme();
const OPEN = /^(0|\*|-|n\/a|unspecified|all|)$/i;
const closed = (bound: string | undefined) =>
  bound === undefined || OPEN.test(bound.trim()) ? undefined : bound.trim();
const isCommit = ({ versionType, version }: Version) => versionType === 'git' || /^[0-9a-f]{12,40}$/.test(version);

/** CNAs also write ranges and lists into `version`. Prose that is none of these forms says nothing about versions. */
function spansOfText(text: string): Span[] {
  const words = text.trim().replace(/^=\s*|\bversions? /gi, '');
  const compared = parseComparators(
    words
      .replace(/^(?:before|prior to) (\S+)$/i, '<$1')
      .replace(/^(?:up to |through )(\S+)$|^(\S+) (?:and|or) (?:earlier|prior|below|older)$/i, '<=$1$2')
      .replace(/^(\S+) (?:through|to|-) (\S+)$/i, '>=$1 <=$2'),
  );
  if (compared) return [compared];
  return words.split(/\s*,\s*(?:and )?|(?<=\d) and (?=\w?\d)/).map((exact) => {
    if (/^[\d.]+\.[x*]$/.test(exact)) return { from: exact.slice(0, -2), through: exact };
    return closed(exact) && !/\s[a-z]+(\s|$)/i.test(exact) ? { exact } : { unversioned: '*' };
  });
}

/** One `versions` entry as spans with their status. Its `changes` cut it into several. */
function statusSpans(entry: Version): { status: string; span: Span }[] {
  const { version, lessThan, lessThanOrEqual } = entry;
  let { status } = entry;
  if (lessThan === undefined && lessThanOrEqual === undefined)
    return spansOfText(version).map((span) => ({ status, span }));
  // `lessThan: "5.*"` means all of 5. And many CNAs repeat the upper bound as `version`, meaning "from the start".
  const end: Span =
    lessThan?.endsWith('*') || !lessThan
      ? { through: closed(lessThan ?? lessThanOrEqual) }
      : { fixed: closed(lessThan) };
  let from = version === lessThan ? undefined : closed(version);
  const spans = [];
  for (const change of entry.changes.toSorted((a, b) =>
    (scheme.bound(a.at) ?? '') < (scheme.bound(b.at) ?? '') ? -1 : 1,
  )) {
    spans.push({ status, span: { from, fixed: change.at } });
    [from, status] = [change.at, change.status];
  }
  const last: Span = (from ?? end.fixed ?? end.through) ? { from, ...end } : { unversioned: '*' };
  return [...spans, { status, span: last }];
}

function spansOf({ versions, defaultStatus }: Product): Span[] {
  const listed = versions.filter((entry) => !isCommit(entry)).flatMap(statusSpans);
  const having = (wanted: string) => listed.filter(({ status }) => status === wanted).map(({ span }) => span);
  const [affected, unaffected] = [having('affected'), having('unaffected')];
  if (defaultStatus === 'affected' && unaffected.some((span) => !span.unversioned))
    return complement(unaffected, scheme);
  const claimsSome = defaultStatus === 'affected' || versions.some(({ status }) => status === 'affected');
  return affected.length > 0 || !claimsSome ? affected : [{ unversioned: '*' }];
}

/** What the CNA itself says is affected. */
export function* cnaSpans(json: unknown): Iterable<[string, Span]> {
  for (const product of parseOrThrow(Affected, json, 'affected')?.flatMap(({ affectedData }) => affectedData) ?? []) {
    // A distribution lists its own CPE beside the versions of one of its packages, which are not the product's.
    if (product.packageName !== undefined && product.cpes.length > 0) continue;
    const named = product.cpes.flatMap((cpe) => parseCpe(cpe) ?? []).map((cpe) => `cpe:${cpe.product}`);
    const subjects = named.length > 0 ? named : cnaSubjects(product.vendor, product.product);
    for (const span of spansOf(product)) for (const subject of subjects) yield [subject, span];
  }
}

const isSameProduct = (one: string, other: string) =>
  one.split(':').at(-1) === other.split(':').at(-1) || slugsOf(one).some((slug) => slugsOf(other).includes(slug));

/** The CNA's spans for the products that NVD lists too, filed under NVD's names. They count where NVD has no range. */
export function cnaSpansBeside(nvd: [string, Span][], json: unknown): [string, Span][] {
  // NVD's configuration is enough to keep the record.
  if (!json || !Affected.safeParse(json).success) return [];
  const subjects = [...new Set(nvd.map(([subject]) => subject))];
  return [...limitSpans(cnaSpans(json))].flatMap(([guessed, span]): [string, Span][] => {
    const subject = subjects.includes(guessed) ? guessed : subjects.find((known) => isSameProduct(known, guessed));
    return subject && !span.unversioned ? [[subject, { ...span, cna: true }]] : [];
  });
}
