import type { VersionForm } from './form.ts';

/** The third number is a patch level: NVD's `4.4:patch12` is 4.4.12, and its "through 4.3" takes in 4.3.11. */
export const bash: VersionForm = {
  rewrite: (version) => version.replace(/^(\d\.\d+)[-_ ]patch[_ ]?(?=\d)/, '$1.'),
  respan: (span) =>
    /^\d\.\d+$/.test(span.through ?? '') && !span.update ? { ...span, through: `${span.through}.*` } : span,
};
