// Measures speed and memory on stacks of its own, each figure beside its baseline from the same run.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { webhookReceiver } from '@assay/testing';
import { batchRequests, singleRequests } from './lib/load.ts';
import { feedsFolder } from './lib/options.ts';
import { scoreboard } from './lib/scoreboard.ts';
import { workload } from './lib/workload.ts';
import { checks, overload } from './speed/checks.ts';
import { events } from './speed/events.ts';
import { duringImport, firstImport, tenTimes } from './speed/imports.ts';
import { projects } from './speed/projects.ts';
import { restart } from './speed/restart.ts';
import { besideSboms, sboms } from './speed/sboms.ts';
import { scan } from './speed/scan.ts';
import { loadedStack, type Setting } from './speed/setting.ts';
import { soak } from './speed/soak.ts';
import { webhooks } from './speed/webhooks.ts';

const receiver = await webhookReceiver();
const PARTS: Record<string, (setting: Setting) => Promise<void>> = {
  checks,
  restart,
  sboms,
  scan,
  'beside-sboms': besideSboms,
  import: firstImport,
  'ten-times': tenTimes,
  'during-import': duringImport,
  overload,
  events: (setting) => events(setting, receiver),
  webhooks: (setting) => webhooks(setting, receiver),
  soak,
  // Last, since its projects would be evaluated beside whatever came after.
  projects: (setting) => projects(setting, receiver, Number(values.projects), Number(values.components)),
};

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: {
    feeds: text,
    only: text,
    rounds: { ...text, default: '3' },
    seconds: { ...text, default: '4' },
    projects: { ...text, default: '1000' },
    components: { ...text, default: '1000' },
  },
});
const chosen = values.only?.split(',') ?? Object.keys(PARTS);
if (chosen.some((name) => !(name in PARTS))) throw new Error(`--only takes some of ${Object.keys(PARTS).join(',')}`);
const feeds = feedsFolder(values.feeds);

const draw = await workload(feeds);
const items = draw.checks(32_000);
console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
console.log(
  `${items.length} requests hold ${new Set(items.map(({ product }) => product)).size} names. osv-scanner's times include loading its database.\n`,
);

const board = scoreboard();
// The owner of the projects needs webhooks and no cap.
const env = { ...receiver.env, WEBHOOK_TIERS: 'platform' };
const setting = {
  ...(await loadedStack(feeds, env)),
  feeds,
  env,
  board,
  draw,
  singles: () => singleRequests(draw.checks(12_000 * Number(values.seconds))),
  batches: () => batchRequests(draw.checks(100_000 * Number(values.seconds))),
  rounds: Number(values.rounds),
  seconds: Number(values.seconds),
};
try {
  for (const [name, run] of Object.entries(PARTS).filter(([part]) => chosen.includes(part))) {
    // A whole run is long, so a part that fails must not cost it the others.
    await run(setting).catch((error: unknown) => {
      console.error(error);
      board.figure(`Failures of the part ${name}`, 1, '', ['<=', 0]);
    });
  }
} finally {
  receiver.close();
  await setting.stack.stop();
}
console.log(board.missed.length === 0 ? '\nEvery target holds.' : `\n${board.missed.length} targets were missed.`);
process.exit(board.missed.length === 0 ? 0 : 1);
