// An answer can be hundreds of megabytes, which no service should hold. So risk-query writes a short note, a gap, in
// the place of each large result. The gateway has the gaps filled a few at a time, as its client reads.
import { CheckResult, EcosystemId } from '@assay/api';
import { z } from 'zod';
import type { Operation } from './operation.ts';

const MIB = 1024 * 1024;
/** A finding's text and references triple its size, and one old kernel has thousands of findings. */
export const ANSWER_LIMITS = { explained: 100 * MIB, whole: 500 * MIB };
export const ANSWER_TOO_LARGE = `The answer would be larger than the limit of ${ANSWER_LIMITS.whole / MIB} MiB. Send fewer items, or leave out include=cves.`;

/**
 * One check on the bus: product, version, where to look (null: everywhere), and whether to include per-CVE records.
 * With `purl`, the product is a package URL, and the version is empty unless the URL has none. `root` is the same, for
 * the component that an SBOM is about, which may be a project that only shares its name with a published package.
 */
export const CheckTuple = z.tuple([
  z.string(),
  z.string(),
  z.enum([...EcosystemId.options, 'product', 'purl', 'root']).nullable(),
  z.boolean(),
]);
export type CheckTuple = z.infer<typeof CheckTuple>;

/** What an SBOM's summary counts of a result. */
const Outline = CheckResult.pick({ verdict: true, risk_state: true }).extend({ compromised: z.boolean() });
export type Outline = z.infer<typeof Outline>;

export const outlineOf = ({ verdict, risk_state, supply_chain }: CheckResult): Outline => ({
  verdict,
  risk_state,
  compromised: supply_chain?.compromised ?? false,
});

/** The sizes are estimates: of the result in full, and without the text of its findings. */
export const Gap = Outline.extend({ check: CheckTuple, bytes: z.int(), briefBytes: z.int() });
export type Gap = z.infer<typeof Gap>;

export const GAPS_HINT = 'gaps';

/** The same operation, from a caller that can fill gaps. The previous release ignores the hint, and answers in full. */
export const allowingGaps = <Request, Reply>(operation: Operation<Request, Reply>) => ({
  ...operation,
  hint: GAPS_HINT,
});

/** JSON holds no raw control character, so one can mark both ends of a gap. */
const MARK = '\x1e';
const MARK_BYTE = MARK.charCodeAt(0);
const decoder = new TextDecoder();

export const encodeGap = (gap: Gap): string => MARK + JSON.stringify(gap) + MARK;

export const hasGaps = (answer: Uint8Array) => answer.includes(MARK_BYTE);

/** The gaps in an answer, and the text around them, of which there is one piece more. The text is not copied. */
export function splitGaps(answer: Uint8Array): { texts: Uint8Array[]; gaps: Gap[] } {
  const [texts, gaps]: [Uint8Array[], Gap[]] = [[], []];
  let start = 0;
  for (let open; (open = answer.indexOf(MARK_BYTE, start)) >= 0;) {
    const close = answer.indexOf(MARK_BYTE, open + 1);
    texts.push(answer.subarray(start, open));
    gaps.push(JSON.parse(decoder.decode(answer.subarray(open + 1, close))) as Gap);
    start = close + 1;
  }
  texts.push(answer.subarray(start));
  return { texts, gaps };
}
