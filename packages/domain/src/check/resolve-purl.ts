// What a purl means. It says which package is meant, so one that has no advisory can be cleared.
import { ECOSYSTEM_TITLES, type EcosystemId, type Purl } from '@assay/api';
import { readDistroPurl } from '../distros/purl.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { canonicalName, packageSubject } from '../names/packages.ts';
import { NO_DATA, type Candidate } from './candidate.ts';
import type { Catalog } from './catalog.ts';
import type { CheckRequest } from './request.ts';
import { resolveDistro } from './resolve-distro.ts';
import { findPackage, packageCandidate } from './resolve-package.ts';

type PurlRequest = Extract<CheckRequest, { purl: Purl }>;

const MAX_QUOTED = 60;

const OWN_ROOT =
  "This is the document's own root, and a published package of this name is malware. If the root is that package, check its purl alone.";

/** Why a name without records may not be that of the package which is meant. */
function doubtAbout(ecosystem: EcosystemId, name: string, catalog: Catalog): string | undefined {
  const [{ nameForm }, registry] = [ECOSYSTEMS[ecosystem], catalog.registries[ecosystem]];
  const [title, canonical] = [ECOSYSTEM_TITLES[ecosystem], canonicalName(ecosystem, name)];
  if (!nameForm.pattern.test(name)) return `This is not a whole ${title} name. Give one such as ${nameForm.example}.`;
  if (registry.exists(canonical) === false)
    return `No package on the list of all ${title} names has this one. Check its spelling and its publisher.`;
  const whole = registry.guessed.get(canonical);
  return whole && `The name looks like a generator's guess. If it is ${whole}, which has advisories, ask for that.`;
}

/** The nearest package above a name that has records, and whose subject is not among those `judged`. */
function unjudgedParent(ecosystem: EcosystemId, name: string, judged: string[], catalog: Catalog): string | undefined {
  return ECOSYSTEMS[ecosystem].purl.parentsOf?.(name).find((parent) => {
    const found = findPackage(ecosystem, parent, catalog);
    return found?.records && !judged.includes(found.subject);
  });
}

function resolveInRegistry(ecosystem: EcosystemId, { name, purl, scope }: PurlRequest, catalog: Catalog): Candidate {
  const readings = ECOSYSTEMS[ecosystem].purl.readings?.(purl) ?? [[name]];
  const underNames = readings
    .map((names) => names.flatMap((other) => findPackage(ecosystem, other, catalog) ?? []))
    .find((found) => found.length > 0);
  const known = underNames?.[0];
  if (scope === 'root' && known?.records === 'incidents' && known.rank === Infinity)
    return { ...NO_DATA, ecosystem, gap: { note: OWN_ROOT } };

  const found = known ?? { ecosystem, subject: packageSubject(ecosystem, name), records: undefined, rank: Infinity };
  const candidate = packageCandidate(name, found, [], [], catalog);
  if (scope === 'root') candidate.lookAlike = null;
  const subjects = underNames?.map(({ subject }) => subject) ?? [];
  if (candidate.target && subjects.length > 1)
    candidate.target = { key: subjects.join(' '), subjects, ecosystem, popular: found.rank !== Infinity };
  const parent = unjudgedParent(ecosystem, name, subjects, catalog);
  if (parent)
    candidate.caveat = `The name is read as a module of its own. If it is a package in ${parent}, which has advisories, ask for that.`;
  const doubt = known || !candidate.target ? undefined : doubtAbout(ecosystem, name, catalog);
  return doubt ? { ...candidate, target: undefined, gap: { note: doubt } } : candidate;
}

export function resolvePurl(request: PurlRequest, catalog: Catalog): Candidate {
  const { purl, version } = request;
  const ecosystem = ecosystemOfPurl(purl.type);
  if (ecosystem) return resolveInRegistry(ecosystem, request, catalog);
  const installed = readDistroPurl(purl, version);
  if (installed) return resolveDistro(installed, catalog);
  const kind = `pkg:${purl.type}${/^(deb|apk|rpm)$/.test(purl.type) ? `/${purl.namespace ?? ''}` : ''}`;
  const note = `Assay has no advisories for ${kind.slice(0, MAX_QUOTED)} packages. Check this one with another scanner.`;
  return { ...NO_DATA, gap: { note } };
}
