import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import {
  BASE_ECOSYSTEMS,
  DistroId,
  EcosystemId,
  type Catalog,
  type Coverage,
  type EcosystemCoverage,
} from '@assay/api';
import { perEcosystem, PRODUCTS, splitRelease, splitSubject } from '@assay/domain';
import type { Database } from '@assay/event-store';
import { healthOf } from '../view/dataset.ts';
import type { View } from '../view/view.ts';
import { countCves } from '../view/reads.ts';

const SLICE = 5000;
const byNumber = new Intl.Collator('en', { numeric: true });

/** The names that are covered, by kind. There can be a million, so it pauses to let checks run. */
async function coveredNames(view: View) {
  const { subjects, registries, dataset } = view;
  const names = { cpe: [] as string[], ...perEcosystem((): string[] => []) };
  const distros = new Map<string, Set<string>>(DistroId.options.map((id) => [id, new Set()]));
  let seen = 0;
  for (const subject of [...subjects.keys()]) {
    const [kind, name] = splitSubject(subject);
    if (kind in names) names[kind as keyof typeof names].push(name);
    else distros.get(kind)?.add(splitRelease(name)[1]);
    if (++seen % (10 * SLICE) === 0) await nextTurn();
  }
  for (const ecosystem of EcosystemId.options.filter((loaded) => dataset.advisoriesLoaded[loaded])) {
    for (const name of registries[ecosystem].popular.keys())
      if (!subjects.has(`${ecosystem}:${name}`)) names[ecosystem].push(name);
  }
  const { cpe, ...packages } = names;
  return {
    products: PRODUCTS.filter((product) => product.subjects.some((subject) => subjects.has(subject))),
    cpe,
    packages,
    distros,
  };
}

const displayName = (cpe: string) => cpe.replace(/[:_]/g, ' ').replace(/(^| )[a-z]/g, (letter) => letter.toUpperCase());

async function buildCatalog(view: View, ecosystems: readonly EcosystemId[]) {
  const { products, cpe, packages } = await coveredNames(view);
  const packageCount = ecosystems.reduce((sum, id) => sum + packages[id].length, 0);
  const gzip = createGzip();
  const zipped = buffer(gzip);
  let separator = '';
  async function write<Item>(
    items: Item[],
    toEntry: (item: Item) => Catalog['cve_products' | 'supply_chain_packages'][number],
  ) {
    for (let at = 0; at < items.length; at += SLICE) {
      const entries = JSON.stringify(items.slice(at, at + SLICE).map(toEntry)).slice(1, -1);
      await new Promise((done) => gzip.write(separator + entries, done));
      separator = ',';
    }
  }

  gzip.write('{"cve_products":[');
  await write(products, ({ slug, name }) => ({ slug, display_name: name }));
  await write(cpe.sort(), (slug) => ({ slug, display_name: displayName(slug) }));
  gzip.write('],"supply_chain_packages":[');
  separator = '';
  for (const ecosystem of ecosystems) await write(packages[ecosystem].sort(), (name) => ({ package: name, ecosystem }));
  gzip.end(`],"total":${products.length + cpe.length + packageCount}}`);
  const body = await zipped;
  return { etag: `W/"${hash('sha256', body, 'base64url').slice(0, 27)}"`, gzip: body.toString('base64') };
}

/** Builds a value once per generation of the data, one build at a time. */
function perGeneration<Value>(view: View, build: () => Promise<Value>): () => Promise<Value> {
  let latest: { generation: number; value: Promise<Value>; settled: boolean } | undefined;
  return async () => {
    if (latest && !latest.settled) await latest.value;
    if (!latest || (latest.settled && latest.generation !== view.generation)) {
      const entry = (latest = { generation: view.generation, value: build(), settled: false as boolean });
      entry.value.then(
        () => (entry.settled = true),
        () => (latest = undefined),
      );
    }
    return latest.value;
  };
}

export function catalog(db: Database, view: View) {
  const base = perGeneration(view, () => buildCatalog(view, BASE_ECOSYSTEMS));
  const all = perGeneration(view, () => buildCatalog(view, EcosystemId.options));
  const totals = perGeneration(view, async () => {
    const { products, cpe, packages, distros } = await coveredNames(view);
    const loaded = view.dataset.advisoriesLoaded;
    const ecosystems: EcosystemCoverage[] = [
      ...EcosystemId.options.map((id) => ({ ecosystem: id, loaded: loaded[id], packages: packages[id].length })),
      ...DistroId.options.map((id) => ({
        ecosystem: id,
        loaded: loaded[id],
        packages: distros.get(id)?.size ?? 0,
        releases: view.releases.covered(id).sort(byNumber.compare),
      })),
    ];
    return {
      cve_products: products.length + cpe.length,
      distinct_cves: await db.transaction(countCves, 'patient'),
      supply_chain_pypi: packages.pypi.length,
      supply_chain_npm: packages.npm.length,
      monitored_packages: packages.npm.length + packages.pypi.length,
      ecosystems,
    };
  });

  return {
    async products(knownEtag: string | undefined, coverage?: 'all') {
      const { etag, gzip } = await (coverage ? all() : base());
      return etag === knownEtag ? { etag } : { etag, gzip };
    },
    async coverage(): Promise<Coverage> {
      await view.refresh();
      const { dataset } = view;
      const feeds = dataset.feeds.map((feed) => healthOf(feed, Date.now()));
      return {
        ...(await totals()),
        generated_at: new Date().toISOString(),
        ready: !dataset.notReady && !dataset.importing,
        stale: feeds.some(({ stale }) => stale),
        feeds,
        dataset: dataset.starter ? 'starter' : undefined,
      };
    },
  };
}
