// Which releases of each distribution the data covers.
import type { DistroId } from '@assay/api';
import { splitSubject } from '../names/packages.ts';

/** Stands for the release in an advisory that names none. */
export const EVERY_RELEASE = '*';

/** A release with fewer packages than this share of its distribution's fullest is only mentioned in passing. */
const MIN_SHARE = 1 / 50;

export const distroSubject = (distro: DistroId, release: string, name: string) =>
  `${distro}:${release}/${name.trim().toLowerCase()}`;

/** Splits what follows the distribution in a subject. */
export function splitRelease(rest: string): [release: string, name: string] {
  const slash = rest.indexOf('/');
  return [rest.slice(0, slash), rest.slice(slash + 1)];
}

/** Counts the packages that have advisories, by release. */
export class Releases {
  private readonly counts = new Map<string, Map<string, number>>();

  /** `by` is 1 for a subject that has gained its first advisory, and -1 for one that has lost its last. */
  count(subject: string, by: 1 | -1): void {
    const [distro, rest] = splitSubject(subject);
    const [release] = splitRelease(rest);
    const counts = this.counts.get(distro) ?? new Map<string, number>();
    this.counts.set(distro, counts.set(release, (counts.get(release) ?? 0) + by));
  }

  packagesIn = (distro: DistroId, release: string) => this.counts.get(distro)?.get(release) ?? 0;

  covered(distro: DistroId): string[] {
    const counts = [...(this.counts.get(distro) ?? [])].filter(([release]) => release !== EVERY_RELEASE);
    const least = Math.max(1, ...counts.map(([, count]) => count * MIN_SHARE));
    return counts.filter(([, count]) => count >= least).map(([release]) => release);
  }
}
