import type { Decider } from '@assay/event-store';
import type { ConfirmationEvent, FanOut, FanOutEvent } from './events.ts';

interface ConfirmVersions {
  keys: string[];
}

/** A version is confirmed once, so subscribers hear of it once. The state is the keys that are confirmed. */
export const confirmationDecider: Decider<ReadonlySet<string>, ConfirmVersions, ConfirmationEvent> = {
  initial: new Set(),
  decide(confirmed, command) {
    const keys = command.keys.filter((key) => !confirmed.has(key));
    return { events: keys.length > 0 ? [{ type: 'VersionsConfirmed', keys }] : [] };
  },
  evolve: (confirmed, { keys }) => new Set([...confirmed, ...keys]),
};

type FanOutCommand = { type: 'Defer'; fan_out: FanOut } | { type: 'Advance'; count: number };

/** The state is the number of deliveries that are queued. */
export const fanOutDecider: Decider<number, FanOutCommand, FanOutEvent> = {
  initial: 0,
  decide: (queued, command) => ({
    events: [
      command.type === 'Defer'
        ? { type: 'FanOutDeferred', fan_out: command.fan_out }
        : { type: 'FanOutAdvanced', queued: queued + command.count },
    ],
  }),
  evolve: (_queued, event) => (event.type === 'FanOutAdvanced' ? event.queued : 0),
};
