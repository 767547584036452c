import type { VersionForm } from './form.ts';

const SERIES = /^\d\.\d+$/;

/** The third number is a patch level: NVD's `4.4:patch12` is 4.4.12, and its `4.3` takes in 4.3.11. */
export const bash: VersionForm = {
  rewrite: (version) => version.replace(/^(\d\.\d+)[-_ ]patch[_ ]?(?=\d)/, '$1.'),
  respan(span) {
    const { exact, ...rest } = span;
    const last = exact ?? span.through ?? '';
    return SERIES.test(last) && !span.update ? { from: exact, ...rest, through: `${last}.*` } : span;
  },
};
