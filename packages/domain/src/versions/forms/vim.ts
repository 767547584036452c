import type { VersionForm } from './form.ts';

/** Vim prints its third number apart: `9.0 (2022 Jun 28) Included patches: 1-1378` is 9.0.1378. */
export const vim: VersionForm = {
  rewrite: (version) => version.replace(/^(\d\.\d) .*\bincluded patches: 1-(\d+).*/, '$1.$2'),
};
