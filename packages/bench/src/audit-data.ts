// Asks the running product about all of its data, and lists what cannot be right. See docs/audit.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { projectRoot } from '@assay/stack';
import { apiClient, testStack } from '@assay/testing';
import { printable } from '@assay/text';
import { asker } from './audit/asker.ts';
import * as checks from './audit/checks.ts';
import { readFeeds } from './audit/listings.ts';
import { feedsFolder, typedPath } from './lib/options.ts';

const { values } = parseArgs({
  options: {
    feeds: { type: 'string' },
    known: { type: 'string' },
    all: { type: 'boolean' },
    accept: { type: 'boolean' },
  },
});
const feeds = feedsFolder(values.feeds);
const knownFile = values.known ? typedPath(values.known) : join(projectRoot(), 'packages/bench/audit-known.txt');

async function audit(): Promise<checks.Fault[]> {
  const stack = await testStack({ feeds });
  try {
    const { records, kev, popular } = await readFeeds(feeds);
    const ask = asker(apiClient(stack.url, (await stack.account('platform')).api_key));
    const advisories = await checks.readAdvisories(records, ask);
    const listed = await checks.listedButClear(records, advisories, ask);
    const exploited = await checks.kevNotTriggered(kev, records, advisories, ask);
    const newest = await checks.newestBlocked(advisories, ask);
    const allowed = await checks.malwareNamesAllowed(records, advisories, popular, ask);
    const advice = await checks.badAdvice(ask);
    const refused = [...ask.answers.values()].filter(({ supported }) => !supported).length;
    console.log(
      `Asked about ${records.length} records and ${ask.answers.size} versions, of which ${refused} are unknown.`,
    );
    console.log(`No record names a product for ${exploited.withoutProduct} of the ${kev.length} KEV entries.\n`);
    return [...advisories.faults, ...listed, ...exploited.faults, ...newest, ...allowed, ...advice];
  } finally {
    await stack.stop();
  }
}

const faults = new Map((await audit()).map((fault) => [`${fault.kind} ${printable(fault.key)}`, fault]));
if (values.accept)
  writeFileSync(
    knownFile,
    [...faults.keys()]
      .sort()
      .map((line) => `${line}\n`)
      .join(''),
  );
const known = new Set(existsSync(knownFile) ? readFileSync(knownFile, 'utf8').split(/\r?\n/) : []);

let unseen = 0;
for (const [kind, title] of Object.entries(checks.KINDS)) {
  const found = [...faults].filter(([, fault]) => fault.kind === kind).sort(([a], [b]) => (a < b ? -1 : 1));
  const fresh = found.filter(([line]) => !known.has(line));
  unseen += fresh.length;
  console.log(`${title}: ${found.length}, of which ${fresh.length} new`);
  for (const [line, { key, example }] of values.all ? found : fresh)
    console.log(printable(`  ${known.has(line) ? 'known' : 'NEW'} ${key}: ${example}`));
}
console.log(unseen > 0 ? `\nFailed: ${unseen} new.` : '\nPassed: nothing new.');
process.exit(unseen > 0 ? 1 : 0);
