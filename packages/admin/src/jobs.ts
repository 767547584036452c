import { setTimeout as sleep } from 'node:timers/promises';
import { ingest, type FeedDetails, type Job, type JobRequest } from '@assay/contracts';
import { Unavailable } from '@assay/runtime';
import { tableOf } from '@assay/terminal';
import { printable } from '@assay/text';
import progressBars from 'cli-progress';
import { accepted, type BusClient } from './connect.ts';

const POLL_MS = 100;
const MAX_SILENCE_MS = 120_000;

/** Has ingest do a job and follows it to its end, through restarts of ingest or the broker. */
export async function runJob(bus: BusClient, request: JobRequest, onUpdate: (job: Job) => void): Promise<Job> {
  let job: Job = { id: '', state: 'queued', progress: null, feeds: [], error: null };
  for (let heardAtMs = Date.now(); job.state !== 'done';) {
    try {
      job.id ||= (await bus.request(ingest.submit, request)).id;
      job = accepted(await bus.request(ingest.job, { id: job.id }));
      heardAtMs = Date.now();
    } catch (error) {
      if (!(error instanceof Unavailable) || Date.now() - heardAtMs > (job.id ? MAX_SILENCE_MS : 15_000)) throw error;
    }
    onUpdate(job);
    if (job.state !== 'done') await sleep(POLL_MS);
  }
  return job;
}

export const failuresOf = ({ feeds }: Job) =>
  feeds.flatMap(({ feed, errors }) => errors.map((error) => `${feed}: ${error}`));

/** A line for each record that a feed skipped, and for each warning. */
export function remarksOn(found: Pick<FeedDetails, 'feed' | 'skipped' | 'skipped_records' | 'warnings'>): string[] {
  const { feed, skipped: count = 0, skipped_records: named = [], warnings = [] } = found;
  return [
    ...named.map((record) => `Skipped ${record}`),
    ...(count > named.length
      ? [`Skipped ${count - named.length} more records of ${feed}. The log of ingest names them.`]
      : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].map(printable);
}

export function describeJob(job: Job): string {
  const failures = failuresOf(job).map((failure) => `Failed, and the data we had stays: ${failure}`);
  return [
    tableOf(job.feeds, 'feed', 'read', 'changed', 'skipped', 'data_date'),
    ...job.feeds.flatMap(remarksOn),
    ...failures.map(printable),
  ].join('\n');
}

/** A progress bar on standard error. Where that is no terminal, it prints a line every few seconds. */
export function progressBar(): (job: Job) => void {
  const options = {
    format: 'Importing {bar} {percentage}% {step}',
    clearOnComplete: true,
    noTTYOutput: true,
    notTTYSchedule: 5000,
    linewrap: true,
  };
  const bar = new progressBars.SingleBar({ ...options, gracefulExit: false }, progressBars.Presets.shades_classic);
  let shown = false;
  return ({ state, progress }) => {
    if (state === 'done') {
      if (shown) bar.stop();
      shown = false;
    } else if (progress && progress.fraction > 0) {
      const [value, payload] = [Math.round(progress.fraction * 100), { step: printable(progress.step) }];
      if (shown) bar.update(value, payload);
      else bar.start(101, value, payload);
      shown = true;
    }
  };
}
