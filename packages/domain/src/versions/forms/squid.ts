import type { VersionForm } from './form.ts';

/** `2.7.STABLE3` is 2.7.3. */
export const squid: VersionForm = { rewrite: (version) => version.replace(/[-._]stable/, '.') };
