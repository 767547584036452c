import type { Span } from '@assay/contracts';
import { parseCpe } from '@assay/domain';
import { z } from 'zod';
import { clip } from './record.ts';

const Bound = z.string().nullish();
const CpeMatch = z.object({
  vulnerable: z.boolean(),
  criteria: z.string(),
  versionStartIncluding: Bound,
  versionStartExcluding: Bound,
  versionEndIncluding: Bound,
  versionEndExcluding: Bound,
});
type CpeMatch = z.infer<typeof CpeMatch>;

const Node = z.object({ negate: z.boolean().optional(), cpeMatch: z.array(CpeMatch).default([]) });
export const Configurations = z
  .array(z.object({ negate: z.boolean().optional(), nodes: z.array(Node).default([]) }))
  .default([]);

/** A longer list is hardly a condition, and would be repeated in every span. */
const MAX_PLATFORMS = 12;

/** What must be there beside the vulnerable product. Hardware is left out: it is only the device of some firmware. */
function platformsOf(matches: CpeMatch[]): string[] | undefined {
  const required = matches.filter(({ vulnerable }) => !vulnerable);
  if (required.some(({ criteria }) => criteria.startsWith('cpe:2.3:h:'))) return undefined;
  const platforms = new Set(required.flatMap(({ criteria }) => parseCpe(criteria)?.product ?? []));
  return platforms.size > 0 && platforms.size <= MAX_PLATFORMS ? [...platforms].sort() : undefined;
}

const boundOf = (text: string | null | undefined) =>
  text && text !== '*' && text !== '-' ? text.replaceAll('\\', '') : undefined;

function spanOf(match: CpeMatch): [subject: string, Span] {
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
  return [`cpe:${product}`, span];
}

/** The versions that NVD's analysts call vulnerable. */
export function* configuredSpans(configurations: z.infer<typeof Configurations>): Iterable<[string, Span]> {
  for (const { negate, nodes } of configurations) {
    const matches = negate ? [] : nodes.flatMap((node) => (node.negate ? [] : node.cpeMatch));
    const platforms = platformsOf(matches);
    for (const match of matches) {
      if (!match.vulnerable) continue;
      const [subject, span] = spanOf(match);
      yield [subject, platforms ? { ...span, platforms } : span];
    }
  }
}
