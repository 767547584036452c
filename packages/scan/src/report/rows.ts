// The report's rows: one for a package, however many files list it.
import { Verdict, type SbomRow } from '@assay/api';
import type { Placement } from '@assay/inventory';
import { byRank, judgementOf, rankOf, worstOfEach, type Judgement } from '@assay/policy';

/** A package in one file, under the policy. */
export interface Judged extends Judgement {
  key: string;
  row: Pick<SbomRow, 'name' | 'version' | 'result'> & Partial<SbomRow>;
  location: Placement;
  /** It could not be judged in the baseline either. */
  in_baseline?: true;
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export const worstFirst = byRank(({ verdict, findings: [worst] }: Judgement) => [
  Verdict.options.indexOf(verdict),
  Number(!worst),
  ...(worst ? rankOf(worst) : []),
]);

export const byName = (a: { name: string }, b: { name: string }) => Number(a.name > b.name) - Number(a.name < b.name);

/** A component that one SBOM repeats keeps a row for each time, as the API gives it. */
export function mergeRows(judged: Judged[]) {
  const times = new Map<string, number>();
  const groups = groupBy(judged, ({ key, location }) => {
    const place = `${key} ${location.file}`;
    times.set(place, (times.get(place) ?? 0) + 1);
    return `${key} ${times.get(place)}`;
  });
  const rows = groups.map((group) => {
    const [{ row, location }] = group.sort(worstFirst);
    const judgement = judgementOf(row.result, worstOfEach(group.flatMap(({ findings }) => findings)));
    const locations = group.map((each) => ({ ...each.location, verdict: each.verdict }));
    return { ...row, ...location, ...judgement, locations };
  });
  return rows.sort((a, b) => worstFirst(a, b) || byName(a, b));
}
