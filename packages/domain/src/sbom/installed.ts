// Completes the purl of a distribution's package from the rest of its document.
import { DistroId, type Component, type Purl, type System } from '@assay/api';
import { readDistroPurl } from '../distros/purl.ts';
import { DISTROS } from '../distros/table.ts';

const withQualifier = (purl: Purl, key: string, value: string | undefined): Purl =>
  value ? { ...purl, qualifiers: new Map(purl.qualifiers).set(key, value) } : purl;

const distroNamed = (text: string) => {
  const [word] = text.toLowerCase().split(/[^a-z]/);
  return DistroId.options.find((id) => DISTROS[id].names.includes(word ?? ''));
};

/** The value for `distro`, when the systems that could hold the package are all of one release. */
function releaseAmong(systems: System[], purl: Purl): string | undefined {
  const installed = readDistroPurl(purl, '');
  const written = installed?.written ?? purl.qualifiers.get('distro');
  // A release that the purl names stands, even if Assay does not know it.
  if (written && !(installed && DISTROS[installed.distro].names.includes(written.toLowerCase()))) return undefined;
  if (purl.namespace && !installed) return undefined;

  const releases = systems.flatMap(({ name, version }) => {
    const distro = distroNamed(name);
    const isOther = installed ? distro !== installed.distro : distro && !DISTROS[distro].purlTypes.includes(purl.type);
    if (isOther) return [];
    return distro ? `${distro}-${DISTROS[distro].releaseOf(version.trim().toLowerCase()) ?? version}` : '';
  });
  return new Set(releases).size === 1 ? releases[0] : undefined;
}

/** The document's source stands in for a missing `upstream`, and adds the version to one that has only the name. */
function upstreamOf({ qualifiers }: Purl, source: string | undefined): string | undefined {
  const written = qualifiers.get('upstream');
  return written === undefined || source?.startsWith(`${written}@`) ? source : written;
}

/** Some generators leave the epoch out of the purl altogether. */
const epochOf = ({ qualifiers, version }: Purl, componentVersion: string) => {
  const [, epoch, rest] = /^(\d+):(.*)$/.exec(componentVersion) ?? [];
  return rest === version && !qualifiers.has('epoch') ? epoch : undefined;
};

export function completed(purl: Purl, { version, context = {} }: Component): Purl {
  const released = withQualifier(purl, 'distro', releaseAmong(context.systems ?? [], purl));
  const sourced = withQualifier(released, 'upstream', upstreamOf(purl, context.source));
  return withQualifier(sourced, 'epoch', epochOf(purl, version));
}
