import { join } from 'node:path';
import type { EcosystemId } from '@assay/api';
import { parseCpe, slugsOf } from '@assay/domain';
import { npmHighImpact } from 'npm-high-impact';
import { seeded } from './random.ts';
import { feedFiles, readOsv, textOf } from './raw-feeds.ts';

/** A check by name, which the release understands too. */
export interface NamedCheck {
  product: string;
  version: string;
  ecosystem?: EcosystemId | null;
}

type Versions = Map<string, string[]>;

function note(versions: Versions, name: string, version: string | undefined): void {
  if (!version || !/^\d[\w.-]+$/.test(version)) return;
  const known = versions.get(name) ?? [];
  if (known.push(version) === 1) versions.set(name, known);
}

async function packageVersions(feeds: string, ecosystem: 'npm' | 'PyPI'): Promise<Versions> {
  const found: Versions = new Map();
  for (const { id, affected = [] } of await readOsv(feeds, ecosystem)) {
    for (const { package: named, versions = [], ranges = [] } of id.startsWith('MAL-') ? [] : affected) {
      if (named?.ecosystem !== ecosystem) continue;
      const bounds = ranges.flatMap(({ type, events }) =>
        type === 'GIT' ? [] : events.flatMap((event) => Object.values(event)),
      );
      for (const version of [...versions, ...bounds]) note(found, named.name, version);
    }
  }
  return found;
}

function productVersions(feeds: string) {
  const products: Versions = new Map();
  const slugs: Versions = new Map();
  for (const file of feedFiles(feeds).filter((name) => name.startsWith('nvd/'))) {
    for (const [, criteria = '', bound] of textOf(join(feeds, file)).matchAll(
      /"criteria": ?"([^"\\]+)"(?:[^}]*?"versionEnd\w+": ?"([^"]+)")?/g,
    )) {
      const cpe = parseCpe(criteria);
      if (!cpe) continue;
      note(products, cpe.product, bound ?? cpe.version);
      for (const slug of slugsOf(`cpe:${cpe.product}`)) note(slugs, slug, bound ?? cpe.version);
    }
  }
  return { products, slugs };
}

/**
 * Draws checks: 25% npm and 25% PyPI packages with advisories, 10% popular npm packages, 15% CPE products, 5% short
 * slugs (which have the longest answers), and 20% names that nobody knows. Half of the packages name their registry.
 */
export async function workload(feeds: string) {
  const random = seeded(1);
  const drawFrom = (versions: Versions, ecosystem?: NamedCheck['ecosystem']) => {
    const entries = [...versions];
    return (): NamedCheck => {
      const [product, known] = random.pick(entries);
      return { product, version: random.pick(known), ecosystem };
    };
  };
  const anyVersion = () => [9, 30, 20].map((limit) => Math.floor(random.next() * limit)).join('.');
  const word = () => random.pick(random.pick(npmHighImpact).split(/[@/-]/).filter(Boolean));
  const { products, slugs } = productVersions(feeds);
  const npm = drawFrom(await packageVersions(feeds, 'npm'), 'npm');
  const pypi = drawFrom(await packageVersions(feeds, 'PyPI'), 'pypi');
  const popular = (): NamedCheck => ({ product: random.pick(npmHighImpact), version: anyVersion(), ecosystem: 'npm' });
  const unknown = (): NamedCheck => ({
    product: `${word()}-${word()}-${word()}`,
    version: anyVersion(),
    ecosystem: random.pick(['npm', 'pypi'] as const),
  });

  const drawing = (shares: [count: number, draw: () => NamedCheck][]) =>
    shares.flatMap(([count, draw]) => Array<() => NamedCheck>(count).fill(draw));
  const ofPackages = drawing([
    [5, npm],
    [5, pypi],
    [2, popular],
    [4, unknown],
  ]);
  const ofAll = [
    ...ofPackages,
    ...drawing([
      [3, drawFrom(products)],
      [1, drawFrom(slugs)],
    ]),
  ];
  return {
    checks: (count: number) =>
      Array.from({ length: count }, () => random.pick(ofAll)()).map((item) =>
        random.next() < 0.5 ? { ...item, ecosystem: undefined } : item,
      ),
    npm: (count: number) => Array.from({ length: count }, () => random.pick([npm, npm, popular])()),
    /** Distinct popular npm packages, of which one in twenty is at a version that an advisory names. */
    installed(count: number) {
      const versions = new Map<string, string>();
      while (versions.size < count) {
        const { product, version } = (versions.size % 20 === 0 ? npm : popular)();
        versions.set(product, version);
      }
      return [...versions];
    },
    packages: (count: number) => Array.from({ length: count }, () => random.pick(ofPackages)()),
  };
}

export type Workload = Awaited<ReturnType<typeof workload>>;
