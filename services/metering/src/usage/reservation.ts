/** The state of each request in a reservation, one letter each. */
export const RESERVED = 'r';
const BILLED = 'b';
export const VOID = 'v';

export interface Reservation {
  calls: number[];
  slots: string;
}

export interface Move {
  /** `record`: the call event arrived. `release`: the request failed. `expire`: its gateway never said either. */
  kind: 'record' | 'release' | 'expire';
  /** Undefined means all. */
  slots?: number[];
}

/** A slot is billed at most once, and a release wins over the call event in either order. */
function next(state: string, kind: Move['kind']): string {
  if (kind === 'release') return VOID;
  if (state !== RESERVED) return state;
  return kind === 'record' ? BILLED : VOID;
}

/** Returns the new slots, the change to the bill, and the calls that go back to the quota. */
export function settle({ calls, slots }: Reservation, moves: Move[]) {
  const states = [...slots];
  let [billed, freed] = [0, 0];
  for (const move of moves) {
    for (const slot of move.slots ?? states.keys()) {
      const [before, cost = 0] = [states[slot], calls[slot]];
      if (before === undefined) continue;
      const after = (states[slot] = next(before, move.kind));
      billed += cost * (Number(after === BILLED) - Number(before === BILLED));
      freed += cost * (Number(after === VOID) - Number(before === VOID));
    }
  }
  return { slots: states.join(''), billed, freed };
}
