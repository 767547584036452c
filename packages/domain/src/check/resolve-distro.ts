// Which advisories answer for a package of a Linux distribution.
import { TITLES } from '@assay/api';
import type { Built, DistroPackage } from '../distros/purl.ts';
import { distroSubject, EVERY_RELEASE } from '../distros/releases.ts';
import { isSignedCopy, kernelBehind } from '../distros/signed.ts';
import { DISTROS } from '../distros/table.ts';
import { NO_DATA, type Candidate } from './candidate.ts';
import type { Catalog } from './catalog.ts';

const MAX_QUOTED = 60;

/** A shared library is named after its file, as libc6 and zlib1g are, and seldom after its source. */
const LIBRARY = /^z?lib.*\d/;
const PART = /[-_](libs?|bin|dev|devel|minimal|client|server)$/;

/** Too few to be all that a release has. */
const FEW_PACKAGES = 100;

/** Whether a package looks built from a source of another name: a library, or a part such as openssh-server. */
function looksBinary(name: string, hasAdvisories: (name: string) => boolean): boolean {
  const stems = [...name.matchAll(/-/g)].map(({ index }) => name.slice(0, index));
  return LIBRARY.test(name) || PART.test(name) || [...stems, name.replace(/^lib/, '')].some(hasAdvisories);
}

function withoutRelease({ distro, written }: DistroPackage): Candidate['gap'] {
  const problem = written
    ? `"${written.slice(0, MAX_QUOTED)}" is no release of ${TITLES[distro]} that Assay knows.`
    : `The purl names no release of ${TITLES[distro]}, and fixes differ by release.`;
  return { reason: 'unknown_release', note: `${problem} Give one, as in distro=${DISTROS[distro].example.distro}.` };
}

export function resolveDistro(installed: DistroPackage, catalog: Catalog): Candidate {
  const { distro, release, binary, source, stream } = installed;
  const { namesBinaries } = DISTROS[distro];
  const title = TITLES[distro];
  const lookingUp = ({ name, version, epochUnknown }: Built): Candidate => ({
    ...NO_DATA,
    ecosystem: distro,
    isPackage: true,
    distribution: { release: release ?? null, source_package: name, source_version: version },
    build: { epochUnknown, stream },
  });
  if (release === undefined) return { ...lookingUp(source ?? binary), gap: withoutRelease(installed) };

  const subjectsOf = (name: string) => [release, EVERY_RELEASE].map((which) => distroSubject(distro, which, name));
  const hasAdvisories = (name: string) => subjectsOf(name).some((subject) => catalog.subjects.has(subject));
  const named = namesBinaries && hasAdvisories(binary.name) ? binary : (source ?? binary);
  const built = hasAdvisories(named.name) ? named : (kernelBehind(named, binary) ?? named);
  const isListed = hasAdvisories(built.name);
  const candidate = lookingUp(built);
  const target = { key: distroSubject(distro, release, built.name), distro, subjects: subjectsOf(built.name) };
  // What is known is still reported, but its absence clears nothing.
  const partial = { ...candidate, target: isListed ? target : undefined, incomplete: true };

  if (catalog.dataset.starter || !catalog.dataset.advisoriesLoaded[distro]) return partial;
  if (!catalog.releases.covered(distro).includes(release)) {
    const note = `The advisories that are loaded do not cover ${title} ${release}. Import newer ones, or use a release that they cover.`;
    return { ...partial, gap: { reason: 'unknown_release', note } };
  }
  if (!isListed && isSignedCopy(built.name)) {
    const note = `This is a signed copy of another package's build, and ${title} files its advisories under that one. Ask for that.`;
    return { ...partial, gap: { note } };
  }
  const isAssumed = !source && !isListed && !namesBinaries;
  if (isAssumed && looksBinary(built.name.toLowerCase(), hasAdvisories)) {
    const note = `${title} files advisories under source packages, and this looks like a binary one. Name its source in upstream, even if that is its own name.`;
    return { ...partial, gap: { note } };
  }
  const listed = catalog.releases.packagesIn(distro, release);
  const caveats = [
    !isListed &&
      listed < FEW_PACKAGES &&
      `The advisories that are loaded name only ${listed} of the packages of ${title} ${release}, so they may be a sample.`,
    isAssumed && 'The name is read as that of a source package. If it is built from another, name that in upstream.',
    DISTROS[distro].listsOnlyFixed(release) &&
      `${title} ${release} lists only the flaws that it has fixed, so unfixed ones are not reported.`,
  ];
  return { ...candidate, target, caveat: caveats.filter(Boolean).join(' ') || undefined };
}
