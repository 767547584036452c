import type { Component, EcosystemId } from '@assay/api';

/** Where a package stands in a project. A field is missing when the file does not tell. */
export interface Placement {
  /** The file that lists it, from the folder of the one that was read, when that only includes it. */
  file?: string;
  line?: number;
  direct?: boolean;
  development?: boolean;
  /** The shortest chain of `name@version` from a direct dependency down to the package itself. */
  path?: string[];
}

/** Why an entry names no exact version in a registry. */
export const ORIGINS = {
  own: "it is the project's own code",
  git: 'it does not come from a registry, but from version control',
  path: 'it does not come from a registry, but from a local path',
  url: 'it does not come from a registry, but from another address',
  unpinned: 'it is not pinned with ==',
  no_version: 'it has no version',
  unread: 'it cannot be read',
} as const;
export type Origin = keyof typeof ORIGINS;

export interface Unchecked extends Placement {
  name: string;
  kind: Origin;
  reason: string;
  /** For a registry's package at no exact version. Its name alone can still be malware. */
  purl?: string;
}

/** What a file is about. A VEX statement may name it as its product. */
export interface Project {
  name: string;
  version?: string;
  purl?: string;
  /** Its id in an SBOM. */
  ref?: string;
}

/** What a file lists. */
export interface Inventory {
  format: string;
  /** Missing for an SBOM, which may hold any. */
  ecosystem?: EcosystemId;
  components: (Component & Placement)[];
  unchecked: Unchecked[];
  projects: Project[];
  /** The folders whose manifests this file locks, from its own folder. */
  folders: string[];
  /** A CycloneDX document's `serialNumber`. */
  serial?: string;
}
