import { setTimeout as sleep } from 'node:timers/promises';
import {
  COMPROMISE_CONFIRMED,
  COMPROMISE_RETRACTED,
  CONSUMERS,
  envelope,
  MAX_STALENESS_MS,
  subjectFor,
} from '@assay/contracts';
import { isAboutOtherRegistry, readEvent } from '@assay/domain';
import { readJsonInput, show } from '@assay/terminal';
import { printable } from '@assay/text';
import type { Command } from 'commander';
import { withBus, type BusClient } from './connect.ts';

/** Resolves when risk-query has applied these events, which have been published. */
export async function caughtUp(bus: BusClient, events: object[], timeoutMs: number): Promise<void> {
  await bus.caughtUp(CONSUMERS.incidents, timeoutMs);
  if (events.some(isAboutOtherRegistry)) await bus.caughtUp(CONSUMERS.otherIncidents, timeoutMs);
}

/** Waits until checks show what was published. The events are safe in the stream either way. */
export const applied = (bus: BusClient, events: object[]) =>
  caughtUp(bus, events, 5000).then(
    () => sleep(MAX_STALENESS_MS),
    () => console.error('The broker has stored it, but risk-query has not applied it yet.'),
  );

/** The event in its clean form. It must be whole, since whoever runs the command can correct it. */
export async function readEventFile(file: string) {
  const json = await readJsonInput(file);
  try {
    const { event, warnings, unread } = readEvent(json);
    if (unread) throw new Error(unread);
    for (const { field, problem } of warnings) console.error(printable(`Dropped from ${field}: ${problem}.`));
    return event;
  } catch (cause) {
    throw new Error(`${file} is not a valid event`, { cause });
  }
}

export function addCompromise(program: Command): void {
  const compromise = program.command('compromise').description('report compromised packages');
  const verbs = [
    ['publish', COMPROMISE_CONFIRMED, 'confirm a compromise'],
    ['retract', COMPROMISE_RETRACTED, 'withdraw versions from a claim'],
  ] as const;
  for (const [verb, subject, description] of verbs) {
    compromise
      .command(verb)
      .description(description)
      .argument('<file>', 'the event as JSON, or - for standard input')
      .action(async (file: string, _options, command: Command) => {
        const given = await readEventFile(file);
        const event = {
          ...given,
          ...envelope(subject, given.id ?? undefined, given.time ? new Date(given.time) : undefined),
        };
        await withBus((bus) =>
          bus.publish(subjectFor(subject, event.ecosystem), event).then(() => applied(bus, [event])),
        );
        show(command, event);
      });
  }
}
