import type { AnyEcosystem, Distribution, EcosystemId, Typosquat } from '@assay/api';
import type { Product } from '../names/products.ts';
import type { Build } from '../risk/version-index.ts';
import type { Target } from './package-data.ts';

/** One thing that a name may mean. For a name, nothing in it depends on the version. */
export interface Candidate {
  /** Undefined when Assay has no data from which to answer for the name. */
  target: Target | undefined;
  /** The data is incomplete, so no match does not mean safe. */
  incomplete: boolean;
  /** Null for a product, and for a bare name that no registry knows. */
  ecosystem: AnyEcosystem | null;
  /** The other registries that know the name. */
  alsoIn: EcosystemId[];
  /** From 0 for the registry's most popular package to 1 for the last on its list. Infinity when it is not listed. */
  rank: number;
  lookAlike: Typosquat | null;
  /** The other products with data that the name could mean. */
  suggestions: string[];
  /** A registry knows the name. */
  isPackage?: true;
  /** The slug, for a product. */
  product?: string;
  /**
   * Set for a product that only shares the bare name. A well-known one is in the tables of products and programs. One
   * with a longer name never answers, but it may be what NVD has renamed the product to.
   */
  namesake?: { product: Product; wellKnown: boolean; longerName: boolean };
  /** Why it has no target or is incomplete, where `resolve` knows better than the general notes. */
  gap?: { note: string; reason?: 'unknown_release' };
  /** What its data cannot tell, which every answer says. */
  caveat?: string;
  /** For a package of a distribution. Its `source_version` is compared in the place of the version that was asked. */
  distribution?: Distribution;
  build?: Build;
}

/** Stands for a name about which nothing is known. */
export const NO_DATA: Candidate = {
  target: undefined,
  incomplete: false,
  ecosystem: null,
  alsoIn: [],
  rank: Infinity,
  lookAlike: null,
  suggestions: [],
};
