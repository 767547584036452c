import type { VersionForm } from './form.ts';

/** `9.4.51.v20230217` ends in the date of its build. */
export const jetty: VersionForm = { rewrite: (version) => version.replace(/[.-]v?20\d{6}$/, '') };
