import type { VersionForm } from './form.ts';

/** On Windows, 3.11.4 is installed as `3.11.4150.0`, where 150 says that it is a final release. */
export const python: VersionForm = {
  rewrite: (version) =>
    version.replace(
      /^(\d\.\d+)\.(\d*)150(?:\.\d+)?$/,
      (_, series: string, last: string) => `${series}.${Number(last)}`,
    ),
};
