// Runs this checkout beside the released commit, on the same feeds, and compares their speed.
// With --against, the other side is any built checkout, and the answers must be equal too: that shows whether a change
// made for speed earns its place. The release's answers are not compared, since corrected results differ from them.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { projectRoot } from '@assay/stack';
import { releasedCheckout } from '@assay/testing';
import { feedsFolder, typedPath } from './lib/options.ts';
import { residentMb } from './lib/processes.ts';
import { scoreboard } from './lib/scoreboard.ts';
import { workload } from './lib/workload.ts';
import { compareChecks, compareSboms } from './release/answers.ts';
import { askAboutEveryPackage } from './release/every-package.ts';
import { sideBySide } from './release/sides.ts';
import { compareSpeed } from './release/speed.ts';
import { variedChecks } from './release/varied-checks.ts';

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: {
    feeds: text,
    sboms: text,
    against: text,
    only: text,
    checks: { ...text, default: '50000' },
    rounds: { ...text, default: '16' },
    seconds: { ...text, default: '2' },
  },
});
const chosen = (values.only ?? (values.against ? 'answers,speed' : 'speed')).split(',');
if (chosen.some((part) => !['answers', 'speed', 'ecosystems'].includes(part)))
  throw new Error('--only takes answers, speed or ecosystems');

const feeds = feedsFolder(values.feeds);
const roots = { ours: projectRoot(), theirs: values.against ? typedPath(values.against) : await releasedCheckout() };
const draw = await workload(feeds);
const board = scoreboard();

if (chosen.includes('answers')) {
  const items = await variedChecks(feeds, draw, Number(values.checks));
  console.log('On the starter set');
  await sideBySide(roots, undefined, (sides) => compareChecks(sides, items, board));
  console.log('On the feeds');
  await sideBySide(roots, feeds, async (sides) => {
    await compareChecks(sides, items, board);
    await compareSboms(sides, values.sboms ? typedPath(values.sboms) : resolve(feeds, '../sboms'), board);
  });
}
const timing = { rounds: Number(values.rounds), seconds: Number(values.seconds) };
if (chosen.includes('speed'))
  await sideBySide(roots, feeds, (sides) => compareSpeed(sides, draw.checks, timing, board));
if (chosen.includes('ecosystems'))
  await sideBySide(roots, feeds, async (sides) => {
    board.figure('Packages asked about first', await askAboutEveryPackage(sides.ours, feeds), '');
    await compareSpeed(sides, draw.npm, timing, board);
    board.figure("This checkout's risk-query", residentMb(sides.ours.pids['risk-query'], 'VmHWM'), 'MB', ['<=', 1024]);
  });
process.exit(board.missed.length === 0 ? 0 : 1);
