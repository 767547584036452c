import type { VersionForm } from './form.ts';

const NAMED = /^(\d+)(?:c|ai|[dgi])?$/;
/** The first release under each name. */
const FIRST: Record<string, string> = { '18c': '18.3', '19c': '19.3', '21c': '21.3', '23ai': '23.4' };

/** Since 18 the first two numbers make the version, and before it the first four. `18c` is every 18. */
export const oracleDb: VersionForm = {
  printed: /.*\b(?:version|release) (\d+(?:\.\d+)+)/,
  rewrite: (version) => version.replace(/^((?:1[89]|[2-9]\d)\.\d+|\d+(?:\.\d+){3})(?:\.\d+)+/, '$1'),
  typed: (version) => FIRST[version] ?? version.replace(NAMED, '$1'),
  respan({ exact, ...span }) {
    const major = NAMED.exec(exact ?? '')?.[1];
    return major ? { ...span, from: major, through: `${major}.*` } : { ...span, exact };
  },
  example: '19.21.0.0.0',
};
