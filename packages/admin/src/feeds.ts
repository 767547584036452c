import { ingest, type JobRequest } from '@assay/contracts';
import { show, tableOf, userPath } from '@assay/terminal';
import type { Command } from 'commander';
import { withBus } from './connect.ts';
import { describeJob, failuresOf, progressBar, runJob } from './jobs.ts';

async function run(request: JobRequest, command: Command): Promise<void> {
  const job = await withBus((bus) => runJob(bus, request, progressBar()));
  if (job.error) throw new Error(job.error);
  show(command, { feeds: job.feeds }, () => describeJob(job));
  if (failuresOf(job).length > 0) throw new Error(`Not every feed could be read. ${failuresOf(job).join('. ')}`);
}

export function addFeeds(program: Command): void {
  const feeds = program.command('feeds').description('load and inspect vulnerability data');
  feeds
    .command('import')
    .description('import a folder of feed files, which ingest must be able to read')
    .argument('<dir>')
    .action((dir: string, _options, command: Command) => run({ kind: 'import', dir: userPath(dir) }, command));
  feeds
    .command('sync')
    .description('sync from the live feeds now')
    .action((_options, command: Command) => run({ kind: 'sync', scheduled: false }, command));
  feeds
    .command('status')
    .description('show counts and dates per feed')
    .action(async (_options, command: Command) =>
      show(command, await withBus((bus) => bus.request(ingest.status, {}, 30_000)), (status) =>
        tableOf(status.feeds, 'feed', 'records', 'data_date', 'synced_at', 'complete', 'error'),
      ),
    );
}
