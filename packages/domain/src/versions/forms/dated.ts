import type { VersionForm } from './form.ts';

/** Releases that are named by their time. `2020-01-03T19-12-21Z` sorts with Bitnami's `2020.01.03`. */
export const dated: VersionForm = {
  rewrite: (version) =>
    version.replace(/^(\d{4})-(\d\d)-(\d\d)(?:t(\d\d)[-:](\d\d)[-:](\d\d)z)?/, (...match: (string | undefined)[]) =>
      match.slice(1, 7).filter(Boolean).join('.'),
    ),
  example: 'RELEASE.2024-01-31T20-20-33Z',
};
