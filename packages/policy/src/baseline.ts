// An earlier report, against which only what is new fails.
import { Verdict } from '@assay/api';
import { z } from 'zod';
import type { JudgedFinding } from './judge.ts';
import { canonical, type Named } from './package.ts';
import { OWN_IDS } from './policy.ts';

const Ids = z.array(z.string()).default([]);

const Row = z.object({
  name: z.string(),
  ecosystem: z.string().nullish(),
  verdict: Verdict.optional(),
  findings: z
    .array(z.object({ id: z.string(), aliases: Ids, verdict: Verdict, accepted: z.unknown().optional() }))
    .optional(),
  result: z.object({ verdict: Verdict, cve_ids: Ids, advisory_ids: Ids, typosquat: z.unknown().optional() }).nullable(),
});

export const BaselineReport = z.object({
  results: z.array(Row, 'is missing. Give a report that `assay scan --format json` wrote'),
  unchecked: z.array(z.object({ name: z.string() })).default([]),
});

/** A report without `findings` has only the API's verdict, which then stands for each of its ids. */
function findingsIn({ findings, result }: z.infer<typeof Row>) {
  if (findings) return findings.filter(({ accepted }) => !accepted);
  if (!result) return [];
  const ids = [...result.cve_ids, ...result.advisory_ids, ...(result.typosquat ? [OWN_IDS.look_alike] : [])];
  return (ids.length > 0 ? ids : [OWN_IDS.doubtful]).map((id) => ({ id, aliases: [], verdict: result.verdict }));
}

/** Without the version, so that an upgrade which clears only some findings does not make the rest new. */
const keyOf = ({ ecosystem, name }: Omit<Named, 'version'>, id: string) =>
  JSON.stringify([ecosystem ?? null, canonical(ecosystem, name), id]);

export function baselineOf({ results, unchecked }: z.infer<typeof BaselineReport>) {
  const worst = new Map<string, number>();
  for (const row of results)
    for (const { id, aliases, verdict } of findingsIn(row))
      for (const key of [id, ...aliases].map((each) => keyOf(row, each)))
        worst.set(key, Math.min(worst.get(key) ?? Infinity, Verdict.options.indexOf(verdict)));
  const unjudged = new Set([
    ...results.filter((row) => (row.verdict ?? row.result?.verdict ?? 'unknown') === 'unknown').map(({ name }) => name),
    ...unchecked.map(({ name }) => name),
  ]);

  return {
    /** Malware never is in a baseline. Nor is a finding that has got worse, or that was accepted then. */
    has: (named: Named, { kind, id, aliases, verdict }: JudgedFinding) =>
      kind !== 'malware' &&
      [id, ...aliases].some((each) => (worst.get(keyOf(named, each)) ?? Infinity) <= Verdict.options.indexOf(verdict)),
    hasUnjudged: (name: string) => unjudged.has(name),
  };
}

export type Baseline = ReturnType<typeof baselineOf>;
