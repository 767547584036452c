import type { AnyEcosystem, EcosystemId } from '@assay/api';
import type { Releases } from '../distros/releases.ts';
import type { NameIndex } from '../names/integrity/name-index.ts';
import type { ProductNames } from '../names/namesakes.ts';

/** Which kinds of record are stored for a subject. */
export type Records = 'advisories' | 'incidents' | 'both';

/** What is known about the names in one registry. */
export interface Registry {
  /** Each popular name's position in the ranking, from 0. */
  popular: ReadonlyMap<string, number>;
  lookAlikes: NameIndex | undefined;
  /** Undefined when no list of all the registry's names is loaded. */
  exists(name: string): boolean | undefined;
  /** Known packages whose canonical names have capitals, by their names in lower case. */
  capitalised: ReadonlyMap<string, string>;
  /** Packages with advisories, by the name that a generator would guess for them. */
  guessed: ReadonlyMap<string, string>;
}

/** Which names have data, and how much data is loaded. It is all that `resolve` reads. */
export interface Catalog {
  subjects: ReadonlyMap<string, Records>;
  productNames: Pick<ProductNames, 'namesakes' | 'longerNames'>;
  registries: Record<EcosystemId, Registry>;
  releases: Pick<Releases, 'covered' | 'packagesIn'>;
  dataset: {
    /** The data is the built-in sample. */
    starter: boolean;
    advisoriesLoaded: Record<AnyEcosystem, boolean>;
    /** A feed about products is being added, so only a part of it may be there. */
    productsLoading: boolean;
  };
}
