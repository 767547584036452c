import { EcosystemId } from '@assay/api';
import { ECOSYSTEMS } from '@assay/domain';

/** The folders of OSV's bucket that Assay reads: one per ecosystem, and Bitnami's advisories about products. */
export const OSV_FOLDERS = [...EcosystemId.options.map((id) => ECOSYSTEMS[id].osvName), 'Bitnami'];
