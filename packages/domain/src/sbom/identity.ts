// Whether a component is the package that someone is looking for, however each of them spells it.
import { ECOSYSTEM_TITLES, parsePurl, type Component, type EcosystemId, type Purl } from '@assay/api';
import { readDistroPurl } from '../distros/purl.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { packageSubject } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';
import { readByCpe } from './by-cpe.ts';
import { readByPurl } from './by-purl.ts';
import { firstVersion } from './mapping.ts';
import type { Plan } from './plan.ts';

interface Identity {
  /** The same for every spelling and version of a package. */
  key: string;
  /** Empty when it may be any. */
  version: string;
  ecosystem?: EcosystemId;
  /** These two are for a package of a distribution, where it is known. */
  vendor?: string;
  release?: string;
}

const ANY_VERSION = '*';
const DISTRO_TYPE = /^(deb|apk|rpm|alpm)$/;

const exact = (version: string) => (version.trim() === ANY_VERSION ? '' : version.trim());
const ofProduct = (name: string, version: string) => ({
  key: `product:${findProduct(name)?.slug}`,
  version: exact(version),
});

export const installedKey = (purlType: string, name: string) => `${purlType}:${name.toLowerCase()}`;

/** A package of a distribution is also the source package that it was built from. */
function ofInstalled(purl: Purl, version: string): Identity[] {
  const { distro, release, source } = readDistroPurl(purl, version) ?? {};
  return [{ name: purl.name, version }, ...(source ? [source] : [])].map((built) => ({
    key: installedKey(purl.type, built.name),
    version: exact(built.version),
    vendor: distro ?? purl.namespace?.toLowerCase(),
    release,
  }));
}

function ofPurl(text: string, component: Component): Identity[] {
  const written = parsePurl(text);
  if (!written) return [];
  const reading = readByPurl(text, component);
  const version = reading?.version ?? firstVersion(written.version, component.version);
  const ecosystem = ecosystemOfPurl(written.type);
  if (reading && ecosystem)
    return [{ key: packageSubject(ecosystem, reading.name).toLowerCase(), version: exact(version), ecosystem }];
  if (DISTRO_TYPE.test(written.type)) return ofInstalled(reading?.purl ?? written, version);
  if (reading) return [ofProduct(reading.name, version)];
  return [
    { key: `pkg:${written.type}/${written.namespace ?? ''}/${written.name}`.toLowerCase(), version: exact(version) },
  ];
}

/** All that a component is. One that Assay cannot check has an identity too, if it has a purl. */
export function identitiesOf(component: Component): Identity[] {
  const { purl, context } = component;
  const byCpe = context?.cpes && readByCpe(component);
  return [
    ...[purl ?? '', ...(context?.otherPurls ?? [])].flatMap((text) => ofPurl(text, component)),
    ...(byCpe ? [ofProduct(byCpe.name, byCpe.version)] : []),
  ];
}

/** The component's own purl if that names it with its version, else the one by which it is checked. */
export function purlOfPlan({ row: { purl, version }, question }: Plan): string | null {
  const written = parsePurl(purl ?? '');
  if (!question || (written && (written.version || version === ANY_VERSION))) return purl;
  const [name, , scope] = question;
  return scope === 'product' ? `pkg:generic/${encodeURIComponent(name)}@${encodeURIComponent(version)}` : name;
}

const loose = (version: string) => version.toLowerCase().replace(/^(\d+:|v)(?=\d)/, '');

/** `maybe` is for a component whose version is missing or cannot be read. */
export type Match = 'yes' | 'maybe' | 'no';

/** Outside registries, 5.6.0 finds a revision of it such as 5.6.0-2. */
function isAt({ version: held, ecosystem }: Identity, sought: string): Match {
  if (sought === '') return 'yes';
  const scheme = ecosystem && ECOSYSTEMS[ecosystem].scheme;
  if (held === '' || scheme?.parse(held) === null) return 'maybe';
  const isSame = scheme
    ? scheme.parse(held) === scheme.parse(sought)
    : loose(held).startsWith(loose(sought)) && /^($|[-+~])/.test(loose(held).slice(loose(sought).length));
  return isSame ? 'yes' : 'no';
}

interface Sought {
  key: string;
  finds: (component: Component) => Match;
}

/** A purl that could only ever find nothing gives a problem, since an empty answer would read as "not exposed". */
export function readSought(text: string): Sought | { problem: string } {
  const [sought] = ofPurl(text, { ref: null, purl: text, name: '', version: '' });
  if (!sought) return { problem: 'is not a package URL' };
  const { key, version, ecosystem } = sought;
  if (ecosystem) {
    const { nameForm, scheme, versionHint } = ECOSYSTEMS[ecosystem];
    if (!nameForm.pattern.test(key.slice(ecosystem.length + 1)))
      return { problem: `has no whole ${ECOSYSTEM_TITLES[ecosystem]} name. Give one such as ${nameForm.example}` };
    if (version !== '' && scheme.parse(version) === null)
      return { problem: `has a version that cannot be read. Give ${versionHint}, or none to find every version` };
  }
  const agrees = (held: Identity, part: 'vendor' | 'release') =>
    !held[part] || !sought[part] || held[part] === sought[part];
  const isIt = (held: Identity) => held.key === key && agrees(held, 'vendor') && agrees(held, 'release');
  function finds(component: Component): Match {
    const matches = identitiesOf(component)
      .filter(isIt)
      .map((held) => isAt(held, version));
    return matches.includes('yes') ? 'yes' : matches.includes('maybe') ? 'maybe' : 'no';
  }
  return { key, finds };
}
