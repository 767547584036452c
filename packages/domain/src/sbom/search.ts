// Looks for a package among components. What may be it is found too, since an empty answer reads as "not exposed".
import {
  DistroId,
  ECOSYSTEM_TITLES,
  EcosystemId,
  parsePurl,
  type AdvisoryRecord,
  type Component,
  type Purl,
} from '@assay/api';
import { distroSubject } from '../distros/releases.ts';
import { DISTROS } from '../distros/table.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { packageSubject } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';
import {
  bareKey,
  byBareName,
  DISTRO_TYPES,
  identitiesOf,
  installedKey,
  ofProduct,
  ofPurl,
  type Identity,
} from './identity.ts';

/** Best first. */
const MATCHES = ['yes', 'maybe', 'no'] as const;
export type Match = (typeof MATCHES)[number];

const RANGE = /^[<>=^~]|[\s,|*]|\.x$/i;

const plain = (version: string) => version.toLowerCase().replace(/^(\d+:|v)(?=\d)/, '');

/** Outside registries, 5.6.0 is also 5.6.0-2 and 5.6.0.dfsg-1, and may be 5.6.0p1. */
function isAt(held: Identity, sought: Identity): Match {
  if (sought.version === '') return 'yes';
  const scheme = held.ecosystem && ECOSYSTEMS[held.ecosystem].scheme;
  if (held.version === '' || scheme?.parse(held.version) === null) return 'maybe';
  if (scheme) return scheme.parse(held.version) === scheme.parse(sought.version) ? 'yes' : 'no';
  const [own, wanted] = [plain(held.version), plain(sought.version)];
  if (!own.startsWith(wanted)) return /^\d/.test(own) && !wanted.startsWith(`${own}-`) ? 'no' : 'maybe';
  const rest = own.slice(wanted.length);
  return /^($|[-+~]|\.[a-z])/.test(rest) ? 'yes' : /^[a-z]/.test(rest) ? 'maybe' : 'no';
}

/** A vendor that Assay does not know may go by two names, as `redhat` and `rhel` are one. */
function isFrom({ vendor, release }: Identity, sought: Identity): Match {
  if (vendor && sought.vendor && vendor !== sought.vendor)
    return [vendor, sought.vendor].some((each) => DistroId.safeParse(each).success) ? 'no' : 'maybe';
  return release && sought.release && release !== sought.release ? 'no' : 'yes';
}

function match(held: Identity, sought: Identity): Match {
  if (held.key !== sought.key) return 'no';
  const parts = [isAt(held, sought), isFrom(held, sought), held.loose || sought.loose ? 'maybe' : 'yes'];
  return MATCHES.findLast((each) => parts.includes(each)) ?? 'no';
}

/** The names under which distributions may ship a program. */
const installedAs = (name: string) => {
  const names = [name, ...(findProduct(name)?.words ?? [])];
  return names.flatMap((each) => [bareKey(each), ...DISTRO_TYPES.map((type) => installedKey(type, each))]);
};

/** The same software where it is known by its name alone, or comes in another way. */
function namesakesOf(purl: Purl, { version, ecosystem }: Identity): Identity[] {
  if (ecosystem) return [byBareName(ECOSYSTEMS[ecosystem].purl.packageName(purl), version)];
  const keys = purl.type === 'generic' ? installedAs(purl.name) : [bareKey(purl.name)];
  const products = DISTRO_TYPES.includes(purl.type) ? ofProduct(purl.name, version) : [];
  return [...keys.map((key) => ({ key, version })), ...products].map((each) => ({ ...each, loose: true }));
}

/** Why a purl could only ever find nothing. */
function problemWith(purl: Purl, { key, version, ecosystem }: Identity): string | undefined {
  const meant = EcosystemId.options.find((id) => [id, ...(ECOSYSTEMS[id].otherNames ?? [])].includes(purl.type));
  if (meant && !ecosystem)
    return `has the type ${purl.type}, and ${ECOSYSTEM_TITLES[meant]}'s is ${ECOSYSTEMS[meant].purl.type}`;
  if (key.includes('*')) return 'has a wildcard. Give one name';
  const rules = ecosystem && ECOSYSTEMS[ecosystem];
  if (rules && !rules.nameForm.pattern.test(key.slice(ecosystem.length + 1)))
    return `has no whole ${ECOSYSTEM_TITLES[ecosystem]} name. Give one such as ${rules.nameForm.example}`;
  if (version === '' || (rules ? rules.scheme.parse(version) !== null : !RANGE.test(version))) return undefined;
  return `has a version that cannot be read. Give ${rules?.versionHint ?? 'an exact one'}, or none to find every version`;
}

interface Sought {
  keys: string[];
  finds: (component: Component) => Match;
  /** Whether Assay knows the purl's type. One that it does not know may be misspelled. */
  isKnownType: boolean;
}

export function readSought(text: string): Sought | { problem: string } {
  const purl = parsePurl(text);
  const [first, ...others] = ofPurl(text, { ref: null, purl: text, name: '', version: '' });
  if (!purl || !first) return { problem: 'is not a package URL' };
  const problem = problemWith(purl, first);
  if (problem) return { problem };

  const all = [first, ...others, ...namesakesOf(purl, first)];
  return {
    keys: all.map(({ key }) => key),
    isKnownType: Boolean(ecosystemOfPurl(purl.type)) || [...DISTRO_TYPES, 'generic'].includes(purl.type),
    finds(component) {
      const matches = identitiesOf(component).flatMap((held) => all.map((sought) => match(held, sought)));
      return MATCHES.find((each) => matches.includes(each)) ?? 'no';
    },
  };
}

/** The keys of the components that an advisory's entry may concern, those that cannot be judged too. */
export function keysOfAffected({ product, ecosystem, release = '' }: AdvisoryRecord['affected'][number]): string[] {
  if (ecosystem === null) return [...(findProduct(product)?.subjects ?? []), ...installedAs(product)];
  if (!isDistro(ecosystem)) return [packageSubject(ecosystem, product), bareKey(product)];
  const installed = DISTROS[ecosystem].purlTypes.map((type) => installedKey(type, product));
  return [distroSubject(ecosystem, release, product), bareKey(product), ...installed];
}
