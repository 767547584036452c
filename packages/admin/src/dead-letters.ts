import { readCompromise } from '@assay/domain';
import { show, tableOf } from '@assay/terminal';
import { messageOf } from '@assay/text';
import type { Command } from 'commander';
import { applied, readEvent } from './compromise.ts';
import { withBus, type BusClient } from './connect.ts';

type Letter = Awaited<ReturnType<BusClient['deadLetters']['list']>>[number];

async function chosen(bus: BusClient, ids: string[], all: boolean | undefined): Promise<Letter[]> {
  if (ids.length === 0 && !all) throw new Error('Name dead letters by id, or give --all');
  const letters = await bus.deadLetters.list();
  const unknown = ids.find((id) => !letters.some((letter) => letter.id === id));
  if (unknown) throw new Error(`There is no dead letter ${unknown}. See \`assay dead-letters list\``);
  return letters.filter(({ id }) => all || ids.includes(id));
}

/** Why sending this again would only bring it back. */
function stillBad({ subject, payload, truncated }: Letter): string | undefined {
  try {
    if (truncated) return 'it was too large to keep whole';
    const json: unknown = JSON.parse(payload);
    if (subject.startsWith('compromise.')) readCompromise(json, subject);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function retry(ids: string[], options: { all?: boolean; with?: string }, command: Command): Promise<void> {
  if (options.with && ids.length !== 1) throw new Error('--with takes the place of exactly one dead letter');
  const replacement = options.with ? await readEvent(options.with) : undefined;
  const outcome = { retried: [] as string[], kept: [] as { id: string; reason: string }[] };
  await withBus(async (bus) => {
    for (const letter of await chosen(bus, ids, options.all)) {
      const reason = replacement ? undefined : stillBad(letter);
      if (reason) outcome.kept.push({ id: letter.id, reason });
      else {
        await bus.publish(letter.subject, replacement ?? letter.payload);
        await letter.remove();
        outcome.retried.push(letter.id);
      }
    }
    await applied(bus);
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
      show(command, await withBus((bus) => bus.deadLetters.list()), (rows) =>
        tableOf(rows, 'id', 'time', 'subject', 'reason'),
      ),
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
        const dropped = await chosen(bus, ids, options.all);
        for (const letter of dropped) await letter.remove();
        show(command, { dropped: dropped.map(({ id }) => id) }, () => `Dropped ${dropped.length}.`);
      }),
    );
}
