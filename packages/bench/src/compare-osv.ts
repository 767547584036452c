// Compares Assay's CVEs with osv-scanner's, on versions drawn from the bounds of advisories or on the SBOMs of images.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { apiClient, testStack, type Api } from '@assay/testing';
import { compareEcosystem } from './agreement/by-ecosystem.ts';
import { compareImages } from './agreement/by-image.ts';
import { ECOSYSTEMS } from './agreement/packages.ts';
import { misses, printTable, type Outcome } from './agreement/report.ts';
import { feedsFolder, typedPath } from './lib/options.ts';

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const { values } = parseArgs({
  options: {
    feeds: { type: 'string' },
    count: { type: 'string', default: '300' },
    seed: { type: 'string', default: '1' },
    neighbours: { type: 'boolean', default: false },
    only: { type: 'string' },
    sboms: { type: 'string' },
    url: { type: 'string' },
  },
});
const feeds = feedsFolder(values.feeds);
const sboms = values.sboms && typedPath(values.sboms);
const draw = { count: Number(values.count), seed: Number(values.seed), neighbours: values.neighbours };
const ecosystems = (values.only?.split(',') ?? ECOSYSTEMS).map(
  (typed) =>
    ECOSYSTEMS.find((name) => name.toLowerCase() === typed.trim().toLowerCase()) ??
    refuse(`--only takes some of these, with commas between them: ${ECOSYSTEMS.join(', ')}.`),
);
if (!Number.isInteger(draw.count) || draw.count < 1) refuse('--count takes a whole number above 0.');
if (!Number.isInteger(draw.seed)) refuse('--seed takes a whole number.');
if (sboms && !existsSync(sboms)) refuse(`There is no folder ${sboms}.`);

async function measure(api: Api): Promise<Outcome[]> {
  if (sboms) return compareImages(api, feeds, sboms);
  const outcomes = [];
  for (const ecosystem of ecosystems) outcomes.push(await compareEcosystem(api, feeds, ecosystem, draw));
  return outcomes;
}

async function measureNewStack(): Promise<Outcome[]> {
  const stack = await testStack({ feeds });
  return measure(stack.api).finally(() => stack.stop());
}

const outcomes = await (values.url ? measure(apiClient(values.url, process.env.ASSAY_API_KEY)) : measureNewStack());
const rows = outcomes.flatMap((outcome) => outcome.rows);
printTable(rows);
for (const text of outcomes.flatMap(({ left }) => left)) console.log(`Not compared: ${text}.`);
if (rows.length === 0) refuse('Nothing was compared.');
process.exit(rows.some(misses) ? 1 : 0);
