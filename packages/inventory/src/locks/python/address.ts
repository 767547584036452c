// What an address or a path says about the package that is installed from it.
import type { Entry } from '../format.ts';

export type Identity = Pick<Entry, 'name' | 'version' | 'origin'>;

export const ARCHIVE = /\.(whl|zip|tar|tgz|tbz|txz|tlz|tar\.(gz|bz2|xz|lz|lzma))$/i;
export const VERSION_CONTROL = /^(git|hg|svn|bzr)[+:@]/i;
const REMOTE = /^(?:https?|ftp):\/\/[^/]*([^?#]*)/i;

/** The folders in which the public index, its mirrors and private proxies keep their files. */
const REGISTRY_FOLDER = /\/(packages|simple|pypi|whl|\+simple|\+[ef])\//i;
const REPOSITORY_FOLDER = /\/(archive|releases\/download|raw|blob|tarball|zipball|packages\/generic)\/./i;

const WHEEL = /^([a-z\d][\w.]*)-(\d[\w.!+]*)(?:-[\w.]+){3,4}\.whl$/i;
const SDIST = /^([a-z\d][\w.-]*?)-(\d[\w.!+]*(?:-(?:\d|dev|a|b|rc|post)[a-z]*\d*)?)$/i;
const MAX_FILE_NAME = 255;

/** The package and version in the name of a wheel or an sdist, given alone or at the end of an address. */
export function releaseIn(address: string): { name: string; version: string } | undefined {
  const [path = ''] = address.split(/[?#]/, 1);
  const file = path.slice(path.lastIndexOf('/') + 1).replace(/%2[b1]/gi, decodeURIComponent);
  if (file.length > MAX_FILE_NAME || !ARCHIVE.test(file)) return undefined;
  const [, name, version] = (/\.whl$/i.test(file) ? WHEEL.exec(file) : SDIST.exec(file.replace(ARCHIVE, ''))) ?? [];
  return name && version ? { name, version } : undefined;
}

/** Without the marks that file names spell in different ways. */
export const spelling = (name: string) => name.toLowerCase().replace(/[-_.]/g, '');

/** A registry's file wins over the name that is claimed for it, since that file is what gets installed. */
export function identityAt(address: string, claimed: string): Identity {
  if (VERSION_CONTROL.test(address)) return { name: claimed, origin: 'git' };
  const path = REMOTE.exec(address)?.[1];
  if (path === undefined)
    return { name: claimed, origin: /^(?!file:)[a-z][\w+]*:\/\//i.test(address) ? 'url' : 'path' };
  const release = REGISTRY_FOLDER.test(path) && !REPOSITORY_FOLDER.test(path) ? releaseIn(path) : undefined;
  if (!release) return { name: claimed, origin: 'url' };
  return spelling(release.name) === spelling(claimed) ? { ...release, name: claimed } : release;
}
