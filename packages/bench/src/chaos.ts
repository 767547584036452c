// Runs a stack through faults and past bad neighbours, and accounts for every request, call and event.
import { parseArgs } from 'node:util';
import { faults } from './chaos/faults.ts';
import { neighbours } from './chaos/neighbours.ts';
import { projects } from './chaos/projects.ts';
import { feedsFolder } from './lib/options.ts';

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { short: { type: 'boolean' }, only: text, feeds: text } });
const parts: Record<string, () => Promise<boolean>> = {
  faults: () => faults(values.short ?? false),
  projects,
  neighbours: () => neighbours(values.feeds && feedsFolder(values.feeds)),
};

// The neighbours are judged by time, which the short form leaves alone.
const chosen = values.only?.split(',') ?? (values.short ? ['faults'] : Object.keys(parts));
if (chosen.some((name) => !Object.hasOwn(parts, name))) {
  console.error(`--only takes ${Object.keys(parts).join(', ')}`);
  process.exit(2);
}

let kept = true;
for (const name of chosen) kept = ((await parts[name]?.()) ?? false) && kept;
console.log(kept ? 'Every request, call and event is accounted for.' : 'The stack did not keep its promises.');
process.exit(kept ? 0 : 1);
