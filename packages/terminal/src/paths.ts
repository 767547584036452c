import { resolve } from 'node:path';

const viaOwnScript =
  ['start', 'assay'].includes(process.env.npm_lifecycle_event ?? '') && process.env.npm_package_name === 'assay';

/** npm runs scripts in the project's root, but a path that someone types means one from where they stand. */
export const userPath = (path: string) => resolve((viaOwnScript && process.env.INIT_CWD) || process.cwd(), path);

export const dataDirOf = (given = process.env.ASSAY_DATA) => (given ? userPath(given) : resolve('.assay'));
