// Compares Assay's CVEs with osv-scanner's on versions at and beside the bounds of advisories.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CVE_ID, type BatchResponse, type Ecosystem } from '@assay/contracts';
import { canonicalName, PACKAGE_SCHEMES } from '@assay/domain';
import { cycloneDx, purlOf, scratchDir, testStack } from '@assay/testing';
import { feedsFolder } from './lib/options.ts';
import { osvScanner, packagesIn } from './lib/osv-scanner.ts';
import { seeded } from './lib/random.ts';
import { readOsv } from './lib/raw-feeds.ts';

const TARGET = 0.995;
const { values } = parseArgs({
  options: {
    feeds: { type: 'string' },
    count: { type: 'string', default: '2000' },
    seed: { type: 'string', default: '1' },
  },
});
const feeds = feedsFolder(values.feeds);
const random = seeded(Number(values.seed));

const nudge = (version: string, by: number) =>
  version.replace(/\d+$/, (last) => String(Math.max(0, Number(last) + by)));

async function draw(name: 'npm' | 'PyPI', count: number) {
  const ecosystem = name.toLowerCase() as Ecosystem;
  const found = new Map<string, { ecosystem: Ecosystem; product: string; version: string }>();
  for (const record of (await readOsv(feeds, name)).filter(({ id }) => !id.startsWith('MAL-'))) {
    for (const { package: named, ranges = [] } of record.affected ?? []) {
      if (named?.ecosystem !== name) continue;
      const bounds = ranges
        .filter(({ type }) => type !== 'GIT')
        .flatMap(({ events }) => events.flatMap((event) => Object.values(event)));
      for (const version of bounds
        .filter((bound) => bound !== '0')
        .flatMap((bound) => [bound, nudge(bound, -1), nudge(bound, 1)])) {
        const product = canonicalName(ecosystem, named.name);
        const key = PACKAGE_SCHEMES[ecosystem].parse(version);
        if (key !== null) found.set(`${product} ${key}`, { ecosystem, product, version });
      }
    }
  }
  return random.shuffle([...found.values()]).slice(0, count);
}

const half = Number(values.count) / 2;
const items = [...(await draw('npm', half)), ...(await draw('PyPI', half))];
const workDir = scratchDir();
const sbom = join(workDir, 'boundaries.cdx.json');
writeFileSync(
  sbom,
  JSON.stringify(cycloneDx(items.map(({ ecosystem, product, version }) => purlOf(ecosystem, product, version)))),
);

const theirs = new Map<string, Map<string, string>>();
for (const { package: found, vulnerabilities = [] } of packagesIn(await osvScanner(feeds, workDir)(sbom))) {
  const records = vulnerabilities.flatMap(({ id, aliases = [] }) =>
    [id, ...aliases].filter((alias) => CVE_ID.test(alias)).map((cve) => [cve, id] as const),
  );
  theirs.set(`${found.ecosystem.toLowerCase()} ${found.name} ${found.version}`, new Map(records));
}

const stack = await testStack({ feeds });
let [agreed, withCves] = [0, 0];
try {
  for (let at = 0; at < items.length; at += 100) {
    const { body } = await stack.api.post<BatchResponse>('/v1/check/batch?include=cves', {
      items: items.slice(at, at + 100),
    });
    for (const [offset, { product, version, result }] of body.results.entries()) {
      const label = `${items[at + offset]?.ecosystem} ${product} ${version}`;
      const expected = theirs.get(label);
      const differences = [
        ...(expected ? [] : ['osv-scanner did not report this package']),
        ...(result?.cves ?? [])
          .filter(({ cve_id }) => !expected?.has(cve_id))
          .map(({ cve_id, matched }) => `only Assay: ${cve_id} by ${matched.record} ${matched.range}`),
        ...[...(expected ?? [])]
          .filter(([cve]) => !result?.cve_ids?.includes(cve))
          .map(([cve, id]) => `only osv-scanner: ${cve} by ${id}`),
      ];
      if (differences.length === 0) agreed++;
      else console.log(`${label}\n  ${differences.join('\n  ')}`);
      if (expected?.size) withCves++;
    }
  }
} finally {
  await stack.stop();
}
console.log(
  `${agreed} of ${items.length} versions agree (${((100 * agreed) / items.length).toFixed(2)}%). osv-scanner finds CVEs in ${withCves}.`,
);
process.exit(agreed / items.length >= TARGET ? 0 : 1);
