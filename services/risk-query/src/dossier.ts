import type { EcosystemId } from '@assay/api';
import {
  buildPackageIndex,
  buildProductIndex,
  compileIncidents,
  type Incidents,
  type Product,
  type SubjectIndex,
} from '@assay/domain';
import type { References } from './references.ts';
import type { Stored } from './store/reads.ts';

/** What a question is about, once its name is resolved. `key` is a package's subject, or `product:` and a slug. */
export type Target = { key: string; product: Product } | { key: string; ecosystem: EcosystemId; name: string };

export const productKey = (slug: string) => `product:${slug}`;
export const subjectsOf = (target: Target) => ('product' in target ? target.product.subjects : [target.key]);

/** Everything known about one target, compiled for answering. */
export interface Dossier {
  index: SubjectIndex;
  incidents: Incidents | undefined;
  /** An estimate of the memory that it takes. */
  bytes: number;
}

const BYTES_PER_STORED_BYTE = 5;
const BASE_BYTES = 2000;

function compile(target: Target, stored: Stored[], references: References): Dossier {
  const entries = stored.flatMap((part) => part.entries);
  const nvd = new Map(stored.flatMap((part) => part.nvd).map((facts) => [facts.id, facts]));
  const signals = { nvd: (cve: string) => nvd.get(cve), exploited: references.exploited, epss: references.epss };
  const bytes = stored.reduce((sum, part) => sum + part.bytes * BYTES_PER_STORED_BYTE, BASE_BYTES);
  if ('product' in target)
    return { index: buildProductIndex(target.product.rules, entries, signals), incidents: undefined, bytes };

  const claims = stored.flatMap((part) => part.claims);
  const incidents = claims.length > 0 ? compileIncidents(target.ecosystem, claims) : undefined;
  return { index: buildPackageIndex(target.ecosystem, entries, signals, incidents?.fixes), incidents, bytes };
}

/** Data that cannot be compiled fails the checks on its own subject, and not those that were loaded with it. */
export function compileDossier(target: Target, stored: Stored[], references: References): Dossier {
  try {
    return compile(target, stored, references);
  } catch (cause) {
    const locate = () => {
      throw new Error(`The data of ${target.key} cannot be compiled`, { cause });
    };
    return { index: { locate }, incidents: undefined, bytes: BASE_BYTES };
  }
}
