// Reads the purl of a distribution's package, as Syft, Trivy and Docker write it.
import { DistroId, type Purl } from '@assay/api';
import type { Build } from '../risk/version-index.ts';
import { streamOf } from './modules.ts';
import { DISTROS } from './table.ts';

export interface Built extends Pick<Build, 'epochUnknown'> {
  name: string;
  version: string;
}

export interface DistroPackage extends Pick<Build, 'stream'> {
  distro: DistroId;
  /** The release as it was written, if it was. */
  written: string | undefined;
  release: string | undefined;
  binary: Built;
  /** Undefined when the purl does not say. */
  source: Built | undefined;
}

const SOURCE_RPM = /^(.+)-([^-]+-[^-]+)\.(?:no)?src\.rpm$/;
/** `name@version`, or `name (version)` as in dpkg's own field. */
const NAME_AND_VERSION = /^([^@\s(]+)(?:(?:@|\s*\()([^\s)]+)\)?)?$/;

const hasEpoch = (version: string) => /^\d+:/.test(version);

/** Trivy, and Syft for rpm, move the epoch out of the version. */
export function withEpoch(version: string, { qualifiers }: Purl): string {
  const epoch = qualifiers.get('epoch') ?? '0';
  return hasEpoch(version) || /^0+$/.test(epoch) ? version : `${epoch}:${version}`;
}

export function sourceOf({ type, qualifiers }: Purl, binary: Built): Built | undefined {
  const upstream = qualifiers.get('upstream') ?? '';
  const [, name, version] = SOURCE_RPM.exec(upstream) ?? NAME_AND_VERSION.exec(upstream) ?? [];
  if (name === undefined) return /^(source|src)$/.test(qualifiers.get('arch') ?? '') ? binary : undefined;
  if (name === binary.name && (type === 'rpm' || version === undefined)) return binary;
  // An rpm may have another epoch than its source.
  const epochUnknown = type === 'rpm' && !hasEpoch(version ?? '');
  return { name, version: version ?? binary.version, epochUnknown };
}

function writtenRelease({ qualifiers }: Purl): string | undefined {
  return qualifiers.get('distro') ?? qualifiers.get('os_version') ?? qualifiers.get('os_distro');
}

/** Undefined when it is no package of a distribution that Assay knows. `distro` outranks the namespace. */
export function readDistroPurl(purl: Purl, version: string): DistroPackage | undefined {
  const distros = DistroId.options.filter((id) => DISTROS[id].purlTypes.includes(purl.type));
  const written = writtenRelease(purl);
  const text = written?.toLowerCase() ?? '';
  const prefixOf = (id: DistroId) => DISTROS[id].names.find((name) => new RegExp(`^${name}(?![a-z])`).test(text));
  const vendor = purl.namespace?.toLowerCase() ?? (distros.length === 1 ? distros[0] : undefined);
  const distro = distros.find(prefixOf) ?? distros.find((id) => DISTROS[id].names.includes(vendor ?? ''));
  if (!distro) return undefined;

  const release = DISTROS[distro].releaseOf(text.slice(prefixOf(distro)?.length ?? 0).replace(/^[-_: ]/, ''));
  const binary = { name: purl.name, version: withEpoch(version, purl) };
  const stream = streamOf(purl.qualifiers.get('rpmmod') ?? purl.qualifiers.get('modularitylabel'));
  return { distro, written, release, binary, stream, source: sourceOf(purl, binary) };
}
