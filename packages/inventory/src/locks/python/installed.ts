// The files that a lock names for a registry's package are what gets installed, whatever its entry claims.
import { releaseIn, spelling, type Identity } from './address.ts';

/** An sdist's name may spell a version in another way than the index does, as in `1.0-Beta` for `1.0.0b0`. */
const numbersOf = (version = '') =>
  (/^v?[\d.!]*/.exec(version)?.[0].match(/\d+/g) ?? [])
    .map(Number)
    .join('.')
    .replace(/(\.0){1,9}$/, '') +
  version
    .replace(/^v?[\d.!]*|\+.*/g, '')
    .toLowerCase()
    .replace(/alpha|beta/, (word) => word.charAt(0))
    .replace(/[-_.]|post|(?<!\d)0+/g, '');

const keyOf = ({ name, version }: Identity) => `${spelling(name)} ${numbersOf(version)}`;

/** Each release that the files belong to. That is the claimed one alone, unless the lock was tampered with. */
export function installedFrom(addresses: (string | undefined)[], claimed: Identity): Identity[] {
  const usual = `${claimed.name.replaceAll('-', '_')}-${claimed.version}-`;
  const claimedKey = keyOf(claimed);
  const releases = new Map<string, Identity>();
  for (const address of addresses) {
    if (!address) continue;
    const isUsual = address.startsWith(usual, address.lastIndexOf('/') + 1) && !/[?#]/.test(address);
    const release = isUsual ? undefined : releaseIn(address);
    const key = release ? keyOf(release) : claimedKey;
    if (!release || (claimed.version && key === claimedKey)) releases.set(claimedKey, claimed);
    else
      releases.set(
        key,
        spelling(release.name) === spelling(claimed.name) ? { ...release, name: claimed.name } : release,
      );
  }
  return releases.size > 0 ? [...releases.values()] : [claimed];
}
