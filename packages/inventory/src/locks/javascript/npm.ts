// package-lock.json and npm-shrinkwrap.json.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { requireFewPackages } from '../../syntax/limits.ts';
import type { Format, Lock } from '../format.ts';
import { tableOf, textOf } from './manifest.ts';
import { readPackages } from './npm-packages.ts';
import { readTree } from './npm-tree.ts';

/** npm goes by the file's structure, whatever version it claims. */
const Head = z.looseObject({});

const SHRINKWRAP = /(?:^|\/)npm-shrinkwrap\.json$/i;

function recognises({ isJson, json }: Source): boolean {
  if (!isJson) return false;
  const fields = tableOf(json().value);
  return (
    'lockfileVersion' in fields ||
    Object.keys(tableOf(fields.packages)).some((key) => key.startsWith('node_modules/')) ||
    Object.values(tableOf(fields.dependencies)).some((branch) => textOf(tableOf(branch).version))
  );
}

function read(source: Source): Lock {
  const { name, lockfileVersion = 1, packages, dependencies } = shaped(source.json(), Head);
  // An old shrinkwrap of a project with no dependencies has only its name and version.
  if (!recognises(source) && !(name && SHRINKWRAP.test(source.path)))
    throw new FileFault('lockfileVersion is missing', 1);
  const count = Object.keys(tableOf(packages)).length;
  requireFewPackages(count);
  const hasOnlyTree = dependencies !== undefined && count === 0;
  return hasOnlyTree || (Number(lockfileVersion) === 1 && packages === undefined)
    ? readTree(source)
    : readPackages(source);
}

export const NPM: Format = {
  id: 'package-lock.json',
  ecosystem: 'npm',
  fileName: /(?:^|\/)(?:package-lock|npm-shrinkwrap)\.json$/i,
  marker: /"lockfileVersion"\s*:|"dependencies"\s*:\s*\{\s*"[^"]{1,214}"\s*:\s*\{\s*"(?:version|from)"/,
  recognises,
  read,
};
