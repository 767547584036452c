import { ingest, type JobRequest } from '@assay/contracts';
import { show, tableOf, userPath } from '@assay/terminal';
import type { Command } from 'commander';
import { withBus } from './connect.ts';
import { describeJob, failuresOf, progressBar, remarksOn, runJob } from './jobs.ts';

async function run(request: JobRequest, command: Command): Promise<void> {
  const job = await withBus((bus) => runJob(bus, request, progressBar()));
  if (job.error) throw new Error(job.error);
  show(command, { feeds: job.feeds }, () => describeJob(job));
  if (failuresOf(job).length > 0) throw new Error(`Not every feed could be read. ${failuresOf(job).join('. ')}`);
}

type Options = { force?: true };
const FORCE = 'accept a feed that has shrunk or is largely unreadable, and retry one that was given up';

export function addFeeds(program: Command): void {
  const feeds = program.command('feeds').description('load and inspect vulnerability data');
  feeds
    .command('import')
    .description('import a folder of feed files, which ingest must be able to read')
    .argument('<dir>')
    .option('--force', FORCE)
    .action((dir: string, { force }: Options, command: Command) =>
      run({ kind: 'import', dir: userPath(dir), force }, command),
    );
  feeds
    .command('sync')
    .description('sync from the live feeds now')
    .option('--force', FORCE)
    .action(({ force }: Options, command: Command) => run({ kind: 'sync', scheduled: false, force }, command));
  feeds
    .command('status')
    .description('show counts, dates, errors and skipped records per feed')
    .action(async (_options, command: Command) =>
      show(command, await withBus((bus) => bus.request(ingest.status, {}, 30_000)), (status) =>
        [
          tableOf(status.feeds, 'feed', 'records', 'skipped', 'data_date', 'synced_at', 'complete', 'error'),
          ...status.feeds.flatMap(remarksOn),
        ].join('\n'),
      ),
    );
}
