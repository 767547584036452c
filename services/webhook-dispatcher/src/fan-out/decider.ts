import type { Decider } from '@assay/event-store';
import type { ConfirmationEvent } from './events.ts';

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
