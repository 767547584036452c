import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setImmediate as breathe } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import { EcosystemId, type Catalog, type Coverage } from '@assay/api';
import { PRODUCTS, splitSubject } from '@assay/domain';
import type { Sql } from '@assay/event-store';
import { healthOf } from './dataset.ts';
import type { Knowledge } from './knowledge.ts';
import { countCves } from './store/reads.ts';

const SLICE = 5000;

/** The names that are covered, by kind. There can be a million, so it lets checks through as it goes. */
async function coveredNames(knowledge: Knowledge) {
  const { subjects, references, dataset } = knowledge;
  const names = { cpe: [] as string[], npm: [] as string[], pypi: [] as string[] };
  let seen = 0;
  for (const subject of [...subjects.keys()]) {
    const [kind, name] = splitSubject(subject);
    if (kind in names) names[kind as keyof typeof names].push(name);
    if (++seen % (10 * SLICE) === 0) await breathe();
  }
  for (const ecosystem of EcosystemId.options.filter((loaded) => dataset.advisoriesLoaded[loaded])) {
    for (const name of references.popular[ecosystem].keys())
      if (!subjects.has(`${ecosystem}:${name}`)) names[ecosystem].push(name);
  }
  return {
    ...names,
    products: PRODUCTS.filter((product) => product.subjects.some((subject) => subjects.has(subject))),
  };
}

const displayName = (cpe: string) => cpe.replace(/[:_]/g, ' ').replace(/(^| )[a-z]/g, (letter) => letter.toUpperCase());

async function buildCatalog(knowledge: Knowledge) {
  const { products, cpe, npm, pypi } = await coveredNames(knowledge);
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
  await write(npm.sort(), (name) => ({ package: name, ecosystem: 'npm' }));
  await write(pypi.sort(), (name) => ({ package: name, ecosystem: 'pypi' }));
  gzip.end(`],"total":${products.length + cpe.length + npm.length + pypi.length}}`);
  const body = await zipped;
  return { etag: `W/"${hash('sha256', body, 'base64url').slice(0, 27)}"`, gzip: body.toString('base64') };
}

/** Builds a value once per generation of the data, one build at a time. */
function perGeneration<Value>(knowledge: Knowledge, build: () => Promise<Value>): () => Promise<Value> {
  let latest: { generation: number; value: Promise<Value>; settled: boolean } | undefined;
  return async () => {
    if (latest && !latest.settled) await latest.value;
    if (!latest || (latest.settled && latest.generation !== knowledge.generation)) {
      const entry = (latest = { generation: knowledge.generation, value: build(), settled: false as boolean });
      entry.value.then(
        () => (entry.settled = true),
        () => (latest = undefined),
      );
    }
    return latest.value;
  };
}

export function catalog(db: Sql, knowledge: Knowledge) {
  const current = perGeneration(knowledge, () => buildCatalog(knowledge));
  const totals = perGeneration(knowledge, async () => {
    const { products, cpe, npm, pypi } = await coveredNames(knowledge);
    return {
      cve_products: products.length + cpe.length,
      distinct_cves: await countCves(db),
      supply_chain_pypi: pypi.length,
      supply_chain_npm: npm.length,
      monitored_packages: npm.length + pypi.length,
    };
  });

  return {
    async products(knownEtag: string | undefined) {
      const { etag, gzip } = await current();
      return etag === knownEtag ? { etag } : { etag, gzip };
    },
    async coverage(): Promise<Coverage> {
      if (!knowledge.isFresh()) await knowledge.sync([]);
      const { dataset } = knowledge;
      const feeds = dataset.feeds.map((feed) => healthOf(feed, Date.now()));
      return {
        ...(await totals()),
        generated_at: new Date().toISOString(),
        ready: !dataset.notReady,
        stale: feeds.some(({ stale }) => stale),
        feeds,
        dataset: dataset.starter ? 'starter' : undefined,
      };
    },
  };
}
