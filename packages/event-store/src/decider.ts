import type { Recorded } from './events.ts';

export type Decision<Event, Refusal> = { events: Event[] } | { refused: Refusal };

/** A refusal has none. */
export const eventsOf = <Event>(decision: Decision<Event, unknown>): Event[] =>
  'events' in decision ? decision.events : [];

/** The rules of one kind of stream, as pure functions. */
export interface Decider<State, Command, Event, Refusal = never> {
  initial: State;
  decide(state: State, command: Command): Decision<Event, Refusal>;
  evolve(state: State, event: Event, recorded: Pick<Recorded<Event>, 'id' | 'time'>): State;
}
