// What an address says about the package that is installed from it.
import type { Entry } from '../format.ts';

export type Identity = Pick<Entry, 'name' | 'version' | 'origin'>;

const GIT = /^(?:git[+:@]|ssh:|(?:github|gitlab|bitbucket|gist):)|\.git(?:#|$)|\/tar\.gz\/[\da-f]{40}$|#commit[=:]/i;
const LOCAL = /^(?:file:|link:|portal:|exec:|workspace:|\.\.?(?:[/\\]|$)|[a-z]:[/\\])/i;
const VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;

export const isVersion = (text: string) => VERSION.test(text);

/** A range or a tag, which a registry answers, as against an address or a path. */
export const isRange = (wanted: string) => !/[:/\\]|\.tgz$/.test(wanted);

/** Splits `name@rest`. A scoped name starts with an `@` of its own. */
export function splitName(text: string): [name: string, rest: string] {
  const at = text.indexOf('@', 1);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

/** A key as the report may show it. One with an address may hold a password or a token. */
export const refOf = (key: string) => (key.includes('//') ? undefined : key);

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const pathOf = (address: string) => decoded(address.replace(/[?#].*/s, '').replace(/^https?:\/\/[^/]*/i, ''));

/** Old tarballs spell `1.2.0-beta` as `1.02.0beta`. */
const tidied = (version: string) =>
  version.replace(/^(\d+)\.(\d+)\.(\d+)([a-z]?)/i, (_, major: string, minor: string, patch: string, letter: string) =>
    [major, minor, patch]
      .map((number) => number.replace(/^0+(?=\d)/, ''))
      .join('.')
      .concat(letter && `-${letter}`),
  );

/** `NAME/-/NAME-VERSION.tgz`. Some registries write `download` for the dash, or put the scope or version after it. */
const TARBALL = /(?:^|\/)(@[^/]+\/)?([^/]+)\/(?:-|download)\/(?:@[^/]+\/|\d[^/]*\/)?\2-(\d[^/]*)\.tgz$/;
/** `download/@SCOPE/NAME/VERSION/HASH`, as GitHub Packages has it. */
const DOWNLOAD = /\/download\/(@[^/]+\/)([^/]+)\/(\d[^/]*)\/[^/]+$/;

function inRegistry(path: string): Identity | undefined {
  const [, scope = '', name, version = ''] = TARBALL.exec(path) ?? DOWNLOAD.exec(path) ?? [];
  return name && isVersion(version) ? { name: scope + name, version: tidied(version) } : undefined;
}

/** A registry may lay its files out as it likes, and Yarn's offline mirror keeps only the file's name. */
const repeats = (path: string, { name, version }: Identity) =>
  path === `${name.replace('/', '-')}-${version}.tgz` ||
  (path.includes(`/${name}/`) && (path.includes(`/${version}/`) || path.endsWith(`${version}.tgz`)));

const MAX_ADDRESS = 2048;

/**
 * The package at an address. A registry's address wins over what the entry claims, as it is what gets installed.
 * `byRange` says that a registry chose the address.
 */
export function identify(claim: Identity, address: string | undefined, byRange = false): Identity {
  if (!address) return claim;
  if (GIT.test(address)) return { ...claim, origin: 'git' };
  if (LOCAL.test(address)) return { ...claim, origin: 'path' };
  const path = pathOf(address).slice(-MAX_ADDRESS);
  const found = inRegistry(path) ?? (byRange && repeats(path, claim) ? claim : undefined);
  return found ?? { ...claim, origin: address.includes(':') ? 'url' : 'path' };
}
