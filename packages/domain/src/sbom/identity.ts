// What a component is, in a form that is the same however it is spelled.
import { parsePurl, type Component, type EcosystemId, type Purl } from '@assay/api';
import { readDistroPurl, sourceOf } from '../distros/purl.ts';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { packageSubject } from '../names/packages.ts';
import { findProduct } from '../names/products.ts';
import { readByCpe } from './by-cpe.ts';
import { readByPurl } from './by-purl.ts';
import { firstVersion } from './mapping.ts';
import type { Plan } from './plan.ts';

export interface Identity {
  /** The same for every spelling and version of a package. */
  key: string;
  /** Empty when it may be any. */
  version: string;
  ecosystem?: EcosystemId;
  /** These two are for a package of a distribution, where it is known. */
  vendor?: string;
  release?: string;
  /** It rests on a bare name, which other software may have too. */
  loose?: true;
}

const ANY_VERSION = '*';
export const DISTRO_TYPES = ['deb', 'apk', 'rpm', 'alpm'];

const exact = (version: string) => (version.trim() === ANY_VERSION ? '' : version.trim());

export const installedKey = (purlType: string, name: string) => `${purlType}:${name.toLowerCase()}`;

/** A name without its Maven group, its Go major version, or a version that follows it. */
export function bareKey(name: string): string {
  const bare = name
    .trim()
    .toLowerCase()
    .replace(/(?<=.)[@ ].*/s, '')
    .replace(/^.*:/, '')
    .replace(/\/v\d+$/, '');
  return `name:${bare.replace(/[-_.]+/g, '-')}`;
}

export const byBareName = (name: string, version: string): Identity => ({
  key: bareKey(name),
  version: exact(version),
  loose: true,
});

export const ofProduct = (name: string, version: string): Identity[] => {
  const product = findProduct(name);
  return product ? [{ key: `product:${product.slug}`, version: exact(version) }] : [];
};

/** A package of a distribution is also the source package that it was built from. */
function ofInstalled(purl: Purl, version: string): Identity[] {
  const { distro, release } = readDistroPurl(purl, version) ?? {};
  const binary = { name: purl.name, version };
  return [binary, sourceOf(purl, binary) ?? binary].map((built) => ({
    key: installedKey(purl.type, built.name),
    version: exact(built.version),
    vendor: distro ?? purl.namespace?.toLowerCase(),
    release,
  }));
}

function inRegistry(ecosystem: EcosystemId, purl: Purl, name: string, version: string): Identity[] {
  const rules = ECOSYSTEMS[ecosystem];
  const names = [name, ...(rules.purl.readings?.(purl).flat() ?? [])];
  // A generator may have guessed the name, and a Go module is also asked for without its major version.
  const isInDoubt = !rules.nameForm.pattern.test(name) || rules.guessedName?.(name) === name || /\/v\d+$/.test(name);
  return [
    ...names.map((each) => ({
      key: packageSubject(ecosystem, each).toLowerCase(),
      version: exact(version),
      ecosystem,
    })),
    ...(isInDoubt ? [byBareName(name, version)] : []),
  ];
}

/** The first is the plainest. There is none for a text that is no purl. */
export function ofPurl(text: string, component: Component): Identity[] {
  const written = parsePurl(text);
  if (!written) return [];
  const reading = readByPurl(text, component);
  const version = reading?.version ?? firstVersion(written.version, component.version);
  const ecosystem = ecosystemOfPurl(written.type);
  if (ecosystem && reading?.purl) return inRegistry(ecosystem, reading.purl, reading.name, version);
  if (DISTRO_TYPES.includes(written.type)) return ofInstalled(reading?.purl ?? written, version);
  if (reading) return ofProduct(reading.name, version);
  const key = `pkg:${written.type}/${written.namespace ?? ''}/${written.name}`.toLowerCase();
  return [{ key, version: exact(version) }, ...(written.type === 'generic' ? [byBareName(written.name, version)] : [])];
}

/** All that a component is. One with neither a purl nor a CPE has only its name. */
export function identitiesOf(component: Component): Identity[] {
  const { purl, name, version, context } = component;
  const byCpe = context?.cpes && readByCpe(component);
  const identities = [
    ...[purl ?? '', ...(context?.otherPurls ?? [])].flatMap((text) => ofPurl(text, component)),
    ...(byCpe ? ofProduct(byCpe.name, byCpe.version) : []),
  ];
  return identities.length > 0 ? identities : [byBareName(name, firstVersion(version))];
}

/** The component's own purl if that names it with its version, else the one by which it is checked. */
export function purlOfPlan({ row: { purl, version }, question }: Plan): string | null {
  const written = parsePurl(purl ?? '');
  if (!question || (written && (written.version || version === ANY_VERSION))) return purl;
  const [name, , scope] = question;
  return scope === 'product' ? `pkg:generic/${encodeURIComponent(name)}@${encodeURIComponent(version)}` : name;
}
