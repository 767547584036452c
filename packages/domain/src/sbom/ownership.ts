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
}

const PROBE = { name: 'assay-probe', version: '1.0' };

/** Undefined unless the document says enough about the owner to look it up: its release and its source package. */
export function ownerOf({ context }: Component): Owner | undefined {
  const owner = context?.owner;
  const reading = owner && readByPurl(owner.purl, owner);
  if (!owner || !reading?.purl || !isCheckable(reading)) return undefined;
  const { purl, name, version } = reading;
  const { distro, release, source } = readDistroPurl(purl, version) ?? {};
  if (!release || !source) return undefined;

  const qualifiers = new Map([
    ['distro', `${distro}-${release}`],
    ['upstream', PROBE.name],
  ]);
  return {
    named: { bom_ref: owner.ref, purl: owner.purl, name, version },
    question: questionOf(reading),
    probe: questionOf({ ...reading, ...PROBE, purl: { ...purl, ...PROBE, qualifiers } }),
  };
}

/** Whether the owner's result stands for the package. Malware is malware whoever installed it. */
export const answersThroughOwner = (own: Outline, owner: Outline, probe: Outline) =>
  !own.compromised && probe.verdict === 'allow' && owner.verdict !== 'unknown';
