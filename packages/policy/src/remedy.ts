// What to do about a package, or why nothing can be said of it.
import type { SbomRow } from '@assay/api';
import type { Finding } from './findings.ts';
import { compareVersions, type Checked } from './package.ts';

/** The version that clears most: one with no known flaw, else one without these, else the highest of their own fixes. */
export function moveTo(
  { result, ecosystem }: Pick<Checked, 'result' | 'ecosystem'>,
  findings: Finding[],
): string | undefined {
  const inOrder = (a: string, b: string) =>
    compareVersions(ecosystem, a, b) ?? a.localeCompare(b, 'en', { numeric: true });
  const fixes = () => findings.flatMap(({ fixed_version }) => fixed_version ?? []).sort(inOrder);
  return result?.safe_version ?? result?.fixed_version ?? fixes().at(-1);
}

const OUTSIDE: Record<string, string> = {
  missing_purl: 'it has no package URL',
  invalid_purl: 'its package URL cannot be read',
  missing_version: 'it has no version',
  os_package: 'it is an operating system package',
  unsupported_purl_type: 'its ecosystem is not covered',
  unknown_product: 'it is not monitored',
  unrecognized_version: 'its version is not recognised',
  unknown_release: 'its release is missing or not covered',
};

/** Undefined for a package that is covered. */
export function whyUncovered(row: Pick<SbomRow, 'result'> & Partial<SbomRow>): string | undefined {
  const reason = row.outside_coverage_reason ?? row.result?.reason;
  return reason && (OUTSIDE[reason] ?? reason);
}
