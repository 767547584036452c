import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createLoginLink, describeJob, progressBar } from '@assay/admin';
import { LOGIN_LINK_TTL_MINUTES, riskQuery } from '@assay/contracts';
import { dataDirOf, readStackFile, userPath, wantsJson, wholeNumber } from '@assay/terminal';
import type { Command } from 'commander';
import { startStack, type Stack } from './start.ts';

interface Options {
  feeds?: string;
  live?: boolean;
  data?: string;
  port: number;
  replicas: number;
}

async function banner({ url, api_key, account_id, dataDir, bus }: Stack): Promise<string> {
  const coverage = await bus.request(riskQuery.coverage, {}, 30_000);
  const start = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'assay up';
  const assay = start === 'assay up' ? 'assay' : 'npm run -s assay --';
  const link = await createLoginLink(bus, account_id, process.env.PUBLIC_URL || url);
  const count = (value: number) => value.toLocaleString('en');
  const stale = coverage.feeds.filter((feed) => feed.stale).map(({ feed }) => feed);
  const data = coverage.dataset
    ? [
        `This is a SAMPLE: the starter set of ${coverage.distinct_cves} CVEs and a few incidents, so "nothing found" does not mean safe.`,
        `For the full data, run \`${start} --live\`, or \`${start} --feeds DIR\` with downloaded feeds.`,
      ]
    : [
        `It knows ${count(coverage.distinct_cves)} CVEs, ${count(coverage.cve_products)} products and ${count(coverage.monitored_packages)} packages.`,
      ];
  return [
    '',
    `Assay is running at ${url}`,
    ...data,
    ...(stale.length > 0 ? [`Warning: the data of ${stale.join(', ')} is stale.`] : []),
    '',
    `curl -s -H 'Authorization: Bearer ${api_key}' '${url}/v1/check?product=log4j&version=2.14.1'`,
    '',
    `Portal: ${link.url}`,
    `That link signs in once, within ${LOGIN_LINK_TTL_MINUTES} minutes. For another, run \`${assay} account login-link\`.`,
    '',
    `Data and logs are in ${dataDir}. Ctrl-C stops everything.`,
  ].join('\n');
}

async function up(options: Options, command: Command): Promise<void> {
  const feeds = options.feeds === undefined ? undefined : userPath(options.feeds);
  if (feeds && !statSync(feeds, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${feeds} is not a folder`);

  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  const bar = progressBar();
  const stack = await startStack({
    ...options,
    feeds,
    dataDir: dataDirOf(options.data),
    env: process.env,
    signal: stopping.signal,
    say: console.error,
    onJob(job) {
      bar(job);
      if (job.state === 'done' && !job.error && (feeds || options.live)) console.error(describeJob(job));
    },
  }).catch((error: unknown) => {
    if (!stopping.signal.aborted) throw error;
  });
  if (!stack) return;
  try {
    console.log(wantsJson(command) ? JSON.stringify(readStackFile(stack.dataDir)) : await banner(stack));
    await stopped;
  } finally {
    await stack.stop();
  }
}

export function addUp(program: Command): void {
  program
    .command('up')
    .description('run the whole service on this machine')
    .option('--feeds <dir>', 'import a folder of feed files')
    .option('--live', 'sync from the public feeds')
    .option('--data <dir>', 'where to keep state (default: ASSAY_DATA, else .assay)')
    .option('--port <n>', 'port of the API, or 0 for any free one', wholeNumber(0, 65_535), 8080)
    .option('--replicas <n>', 'processes of each service', wholeNumber(1, 4), 1)
    .action(up);
}
