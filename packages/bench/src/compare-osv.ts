// Compares Assay's CVEs with osv-scanner's on versions drawn from the bounds of advisories.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CVE_ID, type BatchResponse, type CheckResult, type EcosystemId } from '@assay/api';
import { canonicalName, ECOSYSTEMS } from '@assay/domain';
import { cycloneDx, purlOf, scratchDir, testStack, writeFeeds } from '@assay/testing';
import { feedsFolder } from './lib/options.ts';
import { osvScanner, packagesIn } from './lib/osv-scanner.ts';
import { seeded } from './lib/random.ts';
import { readOsv, type RawOsv } from './lib/raw-feeds.ts';

const TARGET = 0.995;
const { values } = parseArgs({
  options: {
    feeds: { type: 'string' },
    count: { type: 'string', default: '2000' },
    seed: { type: 'string', default: '1' },
    neighbours: { type: 'boolean' },
  },
});
const feeds = feedsFolder(values.feeds);
const records = { npm: await readOsv(feeds, 'npm'), PyPI: await readOsv(feeds, 'PyPI') };

const nudge = (version: string, by: number) =>
  version.replace(/\d+$/, (last) => String(Math.max(0, Number(last) + by)));

function draw(name: 'npm' | 'PyPI') {
  const ecosystem = name.toLowerCase() as EcosystemId;
  const found = new Map<string, { ecosystem: EcosystemId; product: string; version: string }>();
  for (const { package: named, ranges = [] } of records[name].flatMap(({ id, affected = [] }) =>
    id.startsWith('MAL-') ? [] : affected,
  )) {
    if (named?.ecosystem !== name) continue;
    const product = canonicalName(ecosystem, named.name);
    const bounds = ranges
      .filter(({ type }) => type !== 'GIT')
      .flatMap(({ events }) => events.flatMap((event) => Object.values(event)));
    for (const bound of bounds.filter((text) => text !== '0')) {
      for (const version of values.neighbours ? [bound, nudge(bound, -1), nudge(bound, 1)] : [bound]) {
        const key = ECOSYSTEMS[ecosystem].scheme.parse(version);
        if (key !== null) found.set(`${product} ${key}`, { ecosystem, product, version });
      }
    }
  }
  return seeded(Number(values.seed))
    .shuffle([...found.values()])
    .slice(0, Number(values.count) / 2);
}

const items = [...draw('npm'), ...draw('PyPI')];
const labels = items.map(({ ecosystem, product, version }) => `${ecosystem} ${product} ${version}`);
const sbom = join(scratchDir(), 'boundaries.cdx.json');
writeFileSync(
  sbom,
  JSON.stringify(cycloneDx(items.map(({ ecosystem, product, version }) => purlOf(ecosystem, product, version)))),
);

/** For each item, osv-scanner's CVEs and the records that they come from. */
async function scan(folder: string) {
  const found = new Map<string, Map<string, string>>();
  for (const { package: named, vulnerabilities = [] } of packagesIn(await osvScanner(folder, scratchDir())(sbom))) {
    const cves = vulnerabilities.flatMap(({ id, aliases = [] }) =>
      [id, ...aliases].filter((alias) => CVE_ID.test(alias)).map((cve) => [cve, id] as const),
    );
    found.set(`${named.ecosystem} ${named.name} ${named.version}`.toLowerCase(), new Map(cves));
  }
  return labels.map((label) => found.get(label.toLowerCase()) ?? new Map<string, string>());
}

// osv-scanner reads no further than a GIT range, so it misses the version ranges that stand after one. Scanning again
// with the same ranges in another order shows which differences come from that.
const gitLast = (record: RawOsv): RawOsv => ({
  ...record,
  affected: record.affected?.map((entry) => ({
    ...entry,
    ranges: entry.ranges?.toSorted((a, b) => Number(a.type === 'GIT') - Number(b.type === 'GIT')),
  })),
});
const theirs = await scan(feeds);
const reordered = await scan(
  await writeFeeds({ 'osv/npm/all.zip': records.npm.map(gitLast), 'osv/PyPI/all.zip': records.PyPI.map(gitLast) }),
);

const ours: (CheckResult | null)[] = [];
const stack = await testStack({ feeds });
try {
  for (let at = 0; at < items.length; at += 100) {
    const { body } = await stack.api.post<BatchResponse>('/v1/check/batch?include=cves', {
      items: items.slice(at, at + 100),
    });
    ours.push(...body.results.map(({ result }) => result));
  }
} finally {
  await stack.stop();
}

const differences = (result: CheckResult | null | undefined, expected = new Map<string, string>()) => [
  ...(result?.cves ?? [])
    .filter(({ cve_id }) => !expected.has(cve_id))
    .map(({ cve_id, matched }) => `only Assay: ${cve_id} by ${matched.record} ${matched.range}`),
  ...[...expected]
    // A record whose CVE was rejected is reported under its own id, with that CVE as an alias.
    .filter(
      ([cve]) => !result?.cve_ids?.includes(cve) && !result?.advisories?.some(({ aliases }) => aliases.includes(cve)),
    )
    .map(([cve, id]) => `only osv-scanner: ${cve} by ${id}`),
];

const agreed = { asPublished: 0, reordered: 0 };
for (const [at, label] of labels.entries()) {
  const [first, second] = [differences(ours[at], theirs[at]), differences(ours[at], reordered[at])];
  agreed.asPublished += Number(first.length === 0);
  agreed.reordered += Number(second.length === 0);
  if (second.length > 0) console.log(`${label}\n  ${second.join('\n  ')}`);
  else if (first.length > 0) console.log(`${label}: osv-scanner stops at a GIT range and misses ${first.length}`);
}
const share = (count: number) => `${count} of ${items.length} (${((100 * count) / items.length).toFixed(2)}%)`;
console.log(`\nVersions with CVEs: ${theirs.filter((cves) => cves.size > 0).length}`);
console.log(`Agreeing on the archives as published: ${share(agreed.asPublished)}`);
console.log(`Agreeing when GIT ranges come last:    ${share(agreed.reordered)}`);
process.exit(agreed.reordered / items.length >= TARGET ? 0 : 1);
