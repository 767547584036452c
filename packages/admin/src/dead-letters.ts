import { COMPROMISE_CONFIRMED, kindOf, riskQuery, subjectFor, type DeadLetter } from '@assay/contracts';
import { readCompromise } from '@assay/domain';
import { show, tableOf } from '@assay/terminal';
import { messageOf } from '@assay/text';
import type { Command } from 'commander';
import { applied, caughtUp, readEventFile } from './compromise.ts';
import { withBus, type BusClient } from './connect.ts';

const TIMEOUT_MS = 30_000;
/** Events are published again in groups, each when the last is applied, so a new event waits behind one at most. */
const GROUP = 250;
const GROUP_CHARS = 200_000;
const REMOVED_AT_ONCE = 10_000;

const byBrokerOrder = new Intl.Collator('en', { numeric: true });

/** In the order in which the events were published. */
async function list(bus: BusClient): Promise<DeadLetter[]> {
  const all: DeadLetter[] = [];
  for (let after: number | null = 0; after !== null;) {
    const { letters, next }: { letters: DeadLetter[]; next: number | null } = await bus.request(
      riskQuery.deadLetters,
      { after },
      TIMEOUT_MS,
    );
    all.push(...letters);
    after = next;
  }
  return all.sort((a, b) => byBrokerOrder.compare(a.id, b.id));
}

async function chosen(bus: BusClient, ids: string[], all: boolean | undefined): Promise<DeadLetter[]> {
  if (ids.length === 0 && !all) throw new Error('Name dead letters by id, or give --all');
  const letters = await list(bus);
  const [known, wanted] = [new Set(letters.map(({ id }) => id)), new Set(ids)];
  const unknown = ids.find((id) => !known.has(id));
  if (unknown) throw new Error(`There is no dead letter ${unknown}. See \`assay dead-letters list\``);
  return letters.filter(({ id }) => all || wanted.has(id));
}

async function remove(bus: BusClient, ids: string[]): Promise<void> {
  for (let at = 0; at < ids.length; at += REMOVED_AT_ONCE)
    await bus.request(riskQuery.removeDeadLetters, { ids: ids.slice(at, at + REMOVED_AT_ONCE) }, TIMEOUT_MS);
}

/** The events to publish in a letter's place. It throws when they would only come back. */
function eventsOf({ subject, payload, truncated }: DeadLetter, replacement: object | undefined): object[] {
  if (truncated && !replacement) throw new Error('it was too large to keep whole');
  const events = [replacement ?? (JSON.parse(payload) as object)].flat();
  if (events.length === 0) throw new Error('it holds no event');
  for (const event of events) if (subject.startsWith('compromise.') && !replacement) readCompromise(event, subject);
  // A confirmation that comes late must not replace what its source has reported since.
  const late = kindOf(subject) === COMPROMISE_CONFIRMED ? { additive: true } : {};
  return events.map((event) => ({ ...event, ...late }));
}

interface Group {
  subject: string;
  ids: string[];
  events: object[];
  chars: number;
}

function addTo(groups: Group[], { id, subject, payload }: DeadLetter, events: object[]): void {
  let last = groups.at(-1);
  if (last?.subject !== subject || last.ids.length === GROUP || last.chars + payload.length > GROUP_CHARS)
    groups.push((last = { subject, ids: [], events: [], chars: 0 }));
  last.ids.push(id);
  last.events.push(...events);
  last.chars += payload.length;
}

async function retry(ids: string[], options: { all?: boolean; with?: string }, command: Command): Promise<void> {
  if (options.with && ids.length !== 1) throw new Error('--with takes the place of exactly one dead letter');
  const replacement = options.with ? await readEventFile(options.with) : undefined;
  const outcome = { retried: [] as string[], kept: [] as { id: string; reason: string }[] };
  await withBus(async (bus) => {
    const groups: Group[] = [];
    for (const letter of await chosen(bus, ids, options.all)) {
      try {
        const kind = kindOf(letter.subject);
        const subject = kind && replacement ? subjectFor(kind, replacement.ecosystem) : letter.subject;
        addTo(groups, { ...letter, subject }, eventsOf(letter, replacement));
      } catch (error) {
        outcome.kept.push({ id: letter.id, reason: messageOf(error) });
      }
    }
    for (const [at, group] of groups.entries()) {
      if (at > 0) await caughtUp(bus, groups[at - 1]?.events ?? [], TIMEOUT_MS);
      await bus.publish(group.subject, group.events.length === 1 ? (group.events[0] ?? {}) : group.events);
      await remove(bus, group.ids);
      outcome.retried.push(...group.ids);
    }
    await applied(
      bus,
      groups.flatMap(({ events }) => events),
    );
  });
  show(command, outcome, ({ retried, kept }) =>
    [`Published ${retried.length} again.`, ...(kept.length > 0 ? [tableOf(kept, 'id', 'reason')] : [])].join('\n'),
  );
  if (outcome.kept.length > 0)
    throw new Error(
      `${outcome.kept.length} are still not valid and were kept. Correct one with --with FILE, or drop it`,
    );
}

export function addDeadLetters(program: Command): void {
  const letters = program.command('dead-letters').description('inspect events that could not be applied');
  letters
    .command('list')
    .description('list them with their reasons; --json includes the payloads')
    .action(async (_options, command: Command) =>
      show(command, await withBus(list), (rows) => tableOf(rows, 'id', 'time', 'subject', 'reason')),
    );
  letters
    .command('retry')
    .description('publish them again')
    .argument('[id...]')
    .option('--all', 'every dead letter')
    .option('--with <file>', 'publish this corrected event in its place')
    .action(retry);
  letters
    .command('drop')
    .description('discard them')
    .argument('[id...]')
    .option('--all', 'every dead letter')
    .action((ids: string[], options: { all?: boolean }, command: Command) =>
      withBus(async (bus) => {
        const dropped = (await chosen(bus, ids, options.all)).map(({ id }) => id);
        await remove(bus, dropped);
        show(command, { dropped }, () => `Dropped ${dropped.length}.`);
      }),
    );
}
