// package-lock.json and npm-shrinkwrap.json.
import { z } from 'zod';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import type { Format, Lock } from '../format.ts';
import { tableOf, textOf } from './manifest.ts';
import { readPackages } from './npm-packages.ts';
import { readTree } from './npm-tree.ts';

const Head = z.looseObject({ lockfileVersion: z.literal([1, 2, 3, 4]).optional() });

const SHRINKWRAP = /(?:^|\/)npm-shrinkwrap\.json$/i;

function recognises({ isJson, json, path }: Source): boolean {
  if (!isJson) return false;
  const fields = tableOf(json().value);
  if ('lockfileVersion' in fields) return true;
  if (Object.keys(tableOf(fields.packages)).some((key) => key.startsWith('node_modules/'))) return true;
  const tree = Object.values(tableOf(fields.dependencies));
  if (tree.length === 0) return SHRINKWRAP.test(path) && 'name' in fields && !('bomFormat' in fields);
  return tree.some((branch) => textOf(tableOf(branch).version));
}

function read(source: Source): Lock {
  const { lockfileVersion = 1, packages, dependencies } = shaped(source.json(), Head);
  const hasOnlyTree = dependencies !== undefined && Object.keys(tableOf(packages)).length === 0;
  if (hasOnlyTree || (lockfileVersion === 1 && packages === undefined)) return readTree(source);
  return readPackages(source);
}

export const NPM: Format = {
  id: 'package-lock.json',
  ecosystem: 'npm',
  fileName: /(?:^|\/)(?:package-lock|npm-shrinkwrap)\.json$/i,
  marker: /"lockfileVersion"\s*:|"dependencies"\s*:\s*\{\s*"[^"]{1,214}"\s*:\s*\{\s*"(?:version|from)"/,
  recognises,
  read,
};
