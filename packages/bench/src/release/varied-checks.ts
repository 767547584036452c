import { BASE_ECOSYSTEMS } from '@assay/api';
import { PRODUCTS } from '@assay/domain';
import { npmHighImpact } from 'npm-high-impact';
import { seeded } from '../lib/random.ts';
import { baseEcosystemOf, readOsv } from '../lib/raw-feeds.ts';
import type { NamedCheck, Workload } from '../lib/workload.ts';

const ODD_VERSIONS = [
  'latest',
  '*',
  '^1.2.0',
  '1',
  '1.x',
  '0.0.1-security',
  '2004d',
  '1!2.0',
  '8u292',
  'r22',
  '"1"\\é',
];
const VERSION_SUFFIXES = ['-rc.1', 'a1', '.post1', '+build', '-1ubuntu2', '-r3', '-ce', '-ee', 'p1', 'esr', '.0', ' '];

/** A check for each package that a malware record names, at a listed version where there is one. */
async function malwareChecks(feeds: string): Promise<NamedCheck[]> {
  const records = [...(await readOsv(feeds, 'npm')), ...(await readOsv(feeds, 'PyPI'))];
  return records
    .filter(({ id }) => id.startsWith('MAL-'))
    .flatMap(({ affected = [] }) => affected)
    .flatMap(({ package: named, versions = [] }) =>
      named
        ? [{ product: named.name, version: versions[0] ?? '1.0.0', ecosystem: baseEcosystemOf(named.ecosystem) }]
        : [],
    );
}

/**
 * The benchmark's checks, with malware, every product slug and misspelt popular names added. Four in ten then have
 * their name, version or registry changed in a way that people or programs change them.
 */
export async function variedChecks(feeds: string, draw: Workload, count: number): Promise<NamedCheck[]> {
  const random = seeded(2);
  const usual = draw.checks(count);
  const malware = await malwareChecks(feeds);
  const withoutALetter = (name: string, at = 1 + Math.floor(random.next() * name.length)) =>
    name.slice(0, at) + name.slice(at + 1);

  const replace = (item: NamedCheck, share = random.next()): NamedCheck => {
    if (share < 0.1) return random.pick(malware);
    if (share < 0.15) return { product: random.pick(PRODUCTS).slug, version: item.version };
    if (share < 0.2) return { ...item, product: withoutALetter(random.pick(npmHighImpact.slice(0, 2000))) };
    return item;
  };
  const changes: ((item: NamedCheck) => Partial<NamedCheck>)[] = [
    ({ product }) => ({ product: product.toUpperCase() }),
    ({ product }) => ({ product: ` ${product.toLowerCase()} ` }),
    ({ product }) => ({ product: product.replaceAll('-', random.pick(['_', '.'])) }),
    ({ version }) => ({ version: random.pick(['v', '1:', '=']) + version }),
    ({ version }) => ({ version: version + random.pick(VERSION_SUFFIXES) }),
    () => ({ version: random.pick(ODD_VERSIONS) }),
    () => ({ version: random.pick(usual).version }),
    () => ({ ecosystem: random.pick([undefined, ...BASE_ECOSYSTEMS]) }),
  ];
  return usual
    .map((item) => replace(item))
    .map((item) => (random.next() < 0.4 ? { ...item, ...random.pick(changes)(item) } : item));
}
