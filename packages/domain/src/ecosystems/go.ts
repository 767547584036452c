import type { Purl } from '@assay/api';
import { goVersions } from '../versions/go.ts';
import type { Ecosystem } from './ecosystem.ts';

/** Syft moves all that follows a path's third part into the subpath, a module's `/v2` too. */
function modulePath({ namespace, name, subpath = '' }: Purl): string {
  if (!namespace) return name === 'std' || name === 'go' ? 'stdlib' : name;
  return `${namespace}/${name}${/(^|\/)v\d+$/.test(subpath) ? `/${subpath}` : ''}`;
}

/** The paths above one, nearest first. None is above a major version, which is another module. */
function parentsOf(path: string): string[] {
  const parts = path.split('/');
  const shortest = Math.max(2, parts.findLastIndex((part) => /^v\d+$/.test(part)) + 1);
  return parts.slice(shortest).map((_, at) => parts.slice(0, -at - 1).join('/'));
}

/**
 * All of these count. A subpath is a nested module or a package in the module, and some advisories name a package. From
 * v2 on, a module's path should end in its major version, but some purls leave that out, and so do some projects.
 */
function readings(purl: Purl): string[][] {
  const { namespace, name, subpath, version = '', qualifiers } = purl;
  const path = modulePath(purl);
  const major = /^v?([2-9]|[1-9]\d+)\.[^+]*$/.exec(version)?.[1];
  const whole = subpath && namespace ? `${namespace}/${name}/${subpath}` : path;
  const paths = new Set([path, whole, ...(qualifiers.get('type') === 'package' ? parentsOf(whole) : [])]);
  return [[...paths].flatMap((other) => (major ? [other, `${other}/v${major}`] : [other]))];
}

/** Go marks in this way the versions from v2 on that belong to the path without `/vN`. */
const settlesName = (bound: string) => bound.endsWith('+incompatible');

export const go: Ecosystem = {
  scheme: goVersions,
  versionHint: 'an exact module version such as v1.2.3',
  osvName: 'Go',
  otherNames: ['golang', 'gomod'],
  cpeTarget: 'go',
  purl: { type: 'golang', packageName: modulePath, readings, settlesName, parentsOf },
  // Case matters to Go, but a purl is written in lower case, and the advisories spell some modules both ways.
  canonicalName: (name) => name.toLowerCase(),
  answersBareNames: false,
  nameForm: { pattern: /^(stdlib|toolchain|[\w-]+(\.[\w-]+)+(\/[\w.~+-]+)*)$/, example: 'golang.org/x/crypto' },
  example: {
    name: 'example.com/acme/widget',
    spellings: ['example.com/Acme/Widget'],
    purl: 'pkg:golang/example.com/acme/widget',
    versions: ['v1.9.0', 'v1.9.1-0.20200101000000-0123456789ab', 'v1.10.0'],
  },
};
