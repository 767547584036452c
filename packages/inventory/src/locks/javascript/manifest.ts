// package.json, and the copies of its fields that lock files hold.
import { z } from 'zod';
import type { Source } from '../../source.ts';
import { parseJson } from '../../syntax/json.ts';
import type { Lock } from '../format.ts';
import { optionalBeside } from '../optional.ts';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** An object whose values are checked where they are read, which is cheaper than a record. */
export const Table = z.custom<Record<string, unknown>>(isObject, {
  error: ({ input }) => (input === undefined ? 'is missing' : 'must be an object'),
});

/** Published packages hold all sorts in these fields, and the package managers put up with it. */
export type Manifest = Record<string, unknown>;

export const tableOf = (value: unknown) => (isObject(value) ? value : {});
export const textOf = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
export const textsOf = (value: unknown) =>
  Array.isArray(value) ? value.filter((item): item is string => typeof item === 'string') : [];

export interface Wanted {
  name: string;
  range: string;
  kind: 'production' | 'optional' | 'peer' | 'development';
}

/** Of a name in two sections, the later holds. */
const SECTIONS = [
  ['peerDependencies', 'peer'],
  ['devDependencies', 'development'],
  ['dependencies', 'production'],
  ['optionalDependencies', 'optional'],
] as const;

export function wantedBy(manifest: Manifest): Wanted[] {
  const wanted = new Map<string, Wanted>();
  for (const [section, kind] of SECTIONS)
    for (const [name, range] of Object.entries(tableOf(manifest[section])))
      wanted.set(name, { name, range: textOf(range) ?? '', kind });
  return [...wanted.values()];
}

export const isRequired = ({ kind }: Wanted) => kind === 'production' || kind === 'development';

export function manifestIn(source: Source, folder = '.'): Manifest | undefined {
  const path = folder === '.' ? 'package.json' : `${folder}/package.json`;
  const value = optionalBeside(source, path, (text) => parseJson(text).value);
  return isObject(value) ? value : undefined;
}

export function projectsOf(manifests: (Manifest | undefined)[]): Lock['projects'] {
  return manifests.flatMap((manifest) => {
    const name = textOf(manifest?.name);
    return name ? [{ name, version: textOf(manifest?.version) }] : [];
  });
}
