import type { VersionForm } from './form.ts';

/** Exim prints 4.90.1 as `4.90_1`. */
export const exim: VersionForm = { rewrite: (version) => version.replace(/^(\d\.\d+)_(?=\d)/, '$1.') };
