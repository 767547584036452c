import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { feedFiles, FeedSettings, isMissing } from '@assay/feeds';
import { parseSettings } from '@assay/runtime';
import { show, tableOf, userPath } from '@assay/terminal';
import { messageOf, printable } from '@assay/text';
import type { Command } from 'commander';

const PROGRESS_STEP_PERCENT = 5;

interface Outcome {
  feed: string;
  file: string;
  bytes: number | null;
  error: string | null;
}

/** An interrupt ends the download in hand, so that its draft is removed. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}

function progressLines(feed: string): (fraction: number) => void {
  let shown = 0;
  console.error(`Downloading ${feed}`);
  return (fraction) => {
    const percent = Math.floor(fraction * 100);
    if (Math.abs(percent - shown) >= PROGRESS_STEP_PERCENT) console.error(`Downloading ${feed} ${(shown = percent)}%`);
  };
}

async function download(dir: string, command: Command): Promise<void> {
  const files = feedFiles(parseSettings(FeedSettings, process.env));
  if (files.length === 0) throw new Error('The address of every feed is "off", so there is nothing to download');

  const signal = interruption();
  const feeds: Outcome[] = [];
  for (const { feed, file, mayBeAbsent, downloadInto } of files) {
    try {
      signal.throwIfAborted();
      await downloadInto(dir, { signal, progress: progressLines(feed) });
      feeds.push({ feed, file, bytes: (await stat(join(dir, file))).size, error: null });
    } catch (error) {
      if (mayBeAbsent && isMissing(error) && !existsSync(join(dir, file)))
        console.error(`Warning: the mirror has no ${file}, so it is left out`);
      else feeds.push({ feed, file, bytes: null, error: signal.aborted ? 'interrupted' : printable(messageOf(error)) });
    }
  }

  show(command, { feeds }, () => tableOf(feeds, 'feed', 'file', 'bytes', 'error'));
  const failures = feeds.flatMap(({ feed, error }) => (error ? [`${feed}: ${error}`] : []));
  if (failures.length > 0)
    throw new Error(`Not every feed could be downloaded, and any earlier file of these stays. ${failures.join('. ')}`);
}

/** Adds to the command that `addFeeds` makes. */
export function addFeedsDownload(program: Command): void {
  program.commands
    .find((command) => command.name() === 'feeds')
    ?.command('download')
    .description('download the live feeds into a folder that `feeds import` takes, without a running stack')
    .argument('<dir>')
    .action((dir: string, _options, command: Command) => download(userPath(dir), command));
}
