// Dependencies for which a lock file has no entry.
import { FileFault } from '../../fault.ts';
import type { Entry } from '../format.ts';

const MAX_NAMED = 80;

/** A key may be an address with a password or a token in it. */
export const quoted = (key: string) =>
  JSON.stringify(key.replace(/\/\/.*|\?.*/s, '…').slice(0, MAX_NAMED)).replace(/\p{C}/gu, '');

export const dangling = (name: string, line: number) =>
  new FileFault(`it has no entry for the dependency ${quoted(name)}, so it is cut short or damaged`, line);

export type StandIn = (name: string, line: number) => Entry;

/** Makes a function that gives the entry which stands in for a name, and adds it to `entries` the first time. */
export function standIns(entries: Entry[]): StandIn {
  const made = new Map<string, Entry>();
  return (name, line) => {
    const entry = made.get(name) ?? { name, line, origin: 'no_version', reason: 'the lock file has no entry for it' };
    if (!made.has(name)) entries.push(entry);
    made.set(name, entry);
    return entry;
  };
}
