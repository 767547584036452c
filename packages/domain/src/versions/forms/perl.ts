import type { VersionForm } from './form.ts';

/** `$]` gives three digits to each number, so 5.034000 is 5.34.0. */
export const perl: VersionForm = {
  printed: /\bsubversion \d+ \(v(\d[\d.]+)/,
  rewrite: (version) =>
    version.replace(
      /^5\.(0\d\d)_?(\d{0,3})$/,
      (_, minor: string, patch: string) => `5.${Number(minor)}.${Number(patch.padEnd(3, '0'))}`,
    ),
};
