// Groups findings by the upgrade that clears them.
import { byRank, canonical, moveTo, rankOf, worstOfEach, type JudgedFinding } from '@assay/policy';
import { isOpen } from './level.ts';
import { byName, groupBy, type Judged } from './rows.ts';

export interface Upgrade extends Pick<JudgedFinding, 'verdict' | 'rule'> {
  name: string;
  ecosystem: string | null;
  versions: string[];
  /** Null when no version is known to clear anything. */
  move_to: string | null;
  /** Neither accepted nor in the baseline. Worst first. */
  findings: JudgedFinding[];
  clears: JudgedFinding[];
  packages: Judged[];
}

function isCleared({ kind, fixed_version }: JudgedFinding, { row: { result } }: Judged): boolean {
  if (kind === 'vulnerability' && fixed_version !== undefined)
    return fixed_version !== null || Boolean(result?.safe_version);
  return (kind === 'vulnerability' || kind === 'malware') && Boolean(result?.safe_version ?? result?.fixed_version);
}

/** The packages that a distribution builds from one source are upgraded together. */
const nameOf = ({ row }: Judged) => row.result?.distribution?.source_package ?? row.name;

function toUpgrade(packages: [Judged, ...Judged[]]): Upgrade[] {
  const [first] = packages;
  const findings = worstOfEach(packages.flatMap((each) => each.findings.filter(isOpen)));
  const [worst] = findings;
  if (!worst) return [];
  const upgrade = {
    name: nameOf(first),
    ecosystem: first.row.result?.ecosystem ?? null,
    versions: [...new Set(packages.map(({ row }) => row.version))],
    move_to: moveTo(first.row, first.findings) ?? null,
  };
  const clears = findings.filter((finding) => isCleared(finding, first));
  return [{ ...upgrade, verdict: worst.verdict, rule: worst.rule, findings, clears, packages }];
}

/** By the worst finding, and then by how much is cleared. */
const worstFirst = byRank(({ findings, clears }: Upgrade) => [
  ...findings.slice(0, 1).flatMap((worst) => rankOf(worst).slice(0, -1)),
  -clears.length,
]);

export const upgradesFor = (judged: Judged[]): Upgrade[] =>
  groupBy(
    judged.filter(({ findings }) => findings.some(isOpen)),
    (each) =>
      JSON.stringify([
        each.row.ecosystem,
        canonical(each.row.ecosystem, nameOf(each)),
        moveTo(each.row, each.findings),
      ]),
  )
    .flatMap(toUpgrade)
    .sort((a, b) => worstFirst(a, b) || byName(a, b));
