import type { VersionForm } from './form.ts';

/** Distributions write 7.1.2-8 as `7.1.2.8`, and put their own revision after it. */
export const imagemagick: VersionForm = {
  rewrite: (version) => version.replace(/^(\d\.\d+\.\d+)[.-](\d+)(?:-r?\d+)?/, '$1-$2'),
};
