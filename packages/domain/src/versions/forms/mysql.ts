import type { VersionForm } from './form.ts';

/** The client prints its own version first: `mysql Ver 14.14 Distrib 5.7.44`. */
export const mysql: VersionForm = { printed: /\bdistrib (\d.*)/, foreign: /maria/ };

/** The server greets old clients with a false `5.5.5-` before its version. */
export const mariadb: VersionForm = { printed: /(?:\bdistrib |\b5\.5\.5-(?=\d\d\.)|\bver (?=\S+-mariadb))(\d.*)/ };
