// An inventory with the terms that it is judged by, as the sbom service hands it to the projects service.
import type { Component, ScanUpload } from '@assay/api';
import type { Policy } from './policy.ts';
import type { FiledStatement } from './vex/statement.ts';

export type Location = ScanUpload['components'][number]['locations'][number];

export interface ProjectTerms extends Pick<ScanUpload, 'files'> {
  policy: Policy;
  vex: FiledStatement[];
}

export interface Upload extends Pick<ScanUpload, 'unchecked' | 'commit'> {
  specVersion: string;
  components: (Component & { locations: Location[] })[];
  /** Only a scan has them. */
  terms?: ProjectTerms;
}
