import { ServiceSettings, setting } from '@assay/runtime';

export const Settings = ServiceSettings.extend({
  SBOM_CYCLONEDX_1_7: setting.flag().default(true),
  SBOM_SPDX: setting.flag().default(true),
});
