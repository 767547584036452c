import type { VersionForm } from './form.ts';

/** The 5 in `5-1.6` and `Kerberos 5 version 1.20.1` is the protocol's. */
export const kerberos: VersionForm = {
  printed: /\b(?:krb|kerberos )?5(?:[-_]| (?:version|release) )(1\.\d.*)/,
  rewrite: (version) => version.replace(/^5[-_](?=1\.)/, ''),
};
