// A language package that a distribution installed has that distribution's patches, so it is judged through its owner.
import type { Component, SbomRow } from '@assay/api';
import type { Outline } from '@assay/contracts';
import { readDistroPurl } from '../distros/purl.ts';
import { readByPurl } from './by-purl.ts';
import { isCheckable, questionOf, type Question } from './reading.ts';

export interface Owner {
  named: NonNullable<SbomRow['installed_by']>;
  question: Question;
  /**
   * About a package of the owner's release that has no advisory. It is allowed only when the data covers the release.
   * The owner's own result cannot tell that, because a finding is reported from partial data too.
   */
  probe: Question;
  /**
   * About the owner at its earliest version, which has findings if the distribution has ever had an advisory about it.
   * Asked only when the owner's version leaves in doubt whether the distribution built it.
   */
  history: Question | undefined;
}

const PROBE = { name: 'assay-probe', version: '1.0' };

/** Whether a version is the owned package's with a distribution's revision, as 1:5.3.1+dfsg-5 and 5.3.1-6.el9 are of 5.3.1. */
function repackages(type: string, version: string, owned: string): boolean {
  const upstream = version.replace(/^\d+:/, '');
  const revision = upstream.startsWith(owned) ? upstream.slice(owned.length) : '';
  return /^(?!\.?\d)/.test(revision) && (type === 'rpm' ? /-.*[._+]el\d/ : /-/).test(revision);
}

/** Undefined unless the document says enough about the owner to look it up: its release and its source package. */
export function ownerOf({ context }: Component, ownedVersion: string): Owner | undefined {
  const owner = context?.owner;
  const reading = owner && readByPurl(owner.purl, owner);
  if (!owner || !reading?.purl || !isCheckable(reading)) return undefined;
  const { purl, name, version } = reading;
  const { distro, release, source } = readDistroPurl(purl, version) ?? {};
  if (!release || !source) return undefined;

  const about = (other: typeof PROBE, upstream: string) => {
    const qualifiers = new Map(Object.entries({ distro: `${distro}-${release}`, upstream }));
    return questionOf({ ...reading, ...other, purl: { ...purl, ...other, qualifiers } });
  };
  return {
    named: { bom_ref: owner.ref, purl: owner.purl, name, version },
    question: questionOf(reading),
    probe: about(PROBE, PROBE.name),
    history: repackages(purl.type, version, ownedVersion)
      ? undefined
      : about({ name: purl.name, version: '0' }, source.name),
  };
}

/**
 * Whether the owner's result stands for the package. Malware is malware whoever installed it. A vendor's own .deb has no
 * advisories in the distribution, so it cannot clear what it bundles.
 */
export const answersThroughOwner = (own: Outline, owner: Outline, probe: Outline, history?: Outline) =>
  !own.compromised &&
  probe.verdict === 'allow' &&
  owner.verdict !== 'unknown' &&
  (history === undefined || history.verdict === 'block' || history.verdict === 'warn');
