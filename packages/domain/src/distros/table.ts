import type { DistroId } from '@assay/api';
import { apkVersions } from '../versions/apk.ts';
import { dpkgVersions } from '../versions/dpkg.ts';
import { rpmVersions } from '../versions/rpm.ts';
import type { Scheme } from '../versions/scheme.ts';
import { alpineRelease, debianRelease, majorRelease, ubuntuRelease } from './release-names.ts';

/** Everything that differs between Linux distributions. */
export interface Distro {
  scheme: Scheme;
  /** OSV's name for it, which is also its folder in OSV's bucket. */
  osvName: string;
  purlTypes: string[];
  /** What generators call it, in a purl's namespace and in `distro`. */
  names: string[];
  /** The one spelling of a release, from its number or its code name in lower case. */
  releaseOf(text: string): string | undefined;
  /** Whether its data lacks the flaws that it has not fixed in a release. */
  listsOnlyFixed(release: string): boolean;
  /** Its advisories name binary packages, and not the source packages that they are built from. */
  namesBinaries?: true;
  /** Values of `distro` and of a version, for notes. */
  example: { distro: string; version: string };
}

const ENTERPRISE = { scheme: rpmVersions, purlTypes: ['rpm'], releaseOf: majorRelease, listsOnlyFixed: () => true };

export const DISTROS: Record<DistroId, Distro> = {
  debian: {
    scheme: dpkgVersions,
    osvName: 'Debian',
    purlTypes: ['deb'],
    names: ['debian'],
    releaseOf: debianRelease,
    // For these, OSV has Debian's announcements and not its tracker.
    listsOnlyFixed: (release) => Number(release) < 11,
    example: { distro: 'debian-12', version: '1:9.2p1-2+deb12u3' },
  },
  ubuntu: {
    scheme: dpkgVersions,
    osvName: 'Ubuntu',
    purlTypes: ['deb'],
    names: ['ubuntu'],
    releaseOf: ubuntuRelease,
    listsOnlyFixed: () => false,
    example: { distro: 'ubuntu-22.04', version: '1.20.0-1ubuntu0.1' },
  },
  alpine: {
    scheme: apkVersions,
    osvName: 'Alpine',
    // Syft once wrote the type as `alpine`.
    purlTypes: ['apk', 'alpine'],
    names: ['alpine'],
    releaseOf: alpineRelease,
    listsOnlyFixed: () => true,
    example: { distro: 'alpine-3.18', version: '1.36.1-r6' },
  },
  almalinux: {
    ...ENTERPRISE,
    osvName: 'AlmaLinux',
    names: ['almalinux', 'alma'],
    namesBinaries: true,
    example: { distro: 'almalinux-9', version: '1:3.0.1-43.el9_0' },
  },
  rocky: {
    ...ENTERPRISE,
    osvName: 'Rocky Linux',
    names: ['rocky-linux', 'rockylinux', 'rocky'],
    example: { distro: 'rocky-9', version: '1:3.0.1-43.el9_0' },
  },
};
