// A checked package, and how its name and version compare with those that people write.
import type { EcosystemId, SbomRow } from '@assay/api';
import { ECOSYSTEMS } from '@assay/domain';

export type Named = Pick<SbomRow, 'name' | 'version'> & { ecosystem?: string | null };

/** A package in one file, with what the server said of it. */
export interface Checked extends Named, Pick<SbomRow, 'result'>, Partial<Pick<SbomRow, 'purl' | 'bom_ref'>> {
  development?: boolean;
}

const rulesOf = (ecosystem: Named['ecosystem']) =>
  ecosystem && Object.hasOwn(ECOSYSTEMS, ecosystem) ? ECOSYSTEMS[ecosystem as EcosystemId] : undefined;

export const canonical = (ecosystem: Named['ecosystem'], name: string) =>
  rulesOf(ecosystem)?.canonicalName(name) ?? name.toLowerCase();

/** Below, at or above 0 in the registry's order. Undefined when either is no version of it, or it has no known order. */
export function compareVersions(ecosystem: Named['ecosystem'], a: string, b: string): number | undefined {
  const [first, second] = [a, b].map((version) => rulesOf(ecosystem)?.scheme.parse(version) ?? undefined);
  if (first === undefined || second === undefined) return undefined;
  return Number(first > second) - Number(first < second);
}

export const isVersion = ({ ecosystem, version }: Named, other: string) =>
  version === other || compareVersions(ecosystem, version, other) === 0;
