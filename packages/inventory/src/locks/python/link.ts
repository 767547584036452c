// Joins the packages of a lock file into a graph.
import type { Direct, Node } from '../../graph.ts';
import { pastLimit } from '../../syntax/limits.ts';
import type { Entry } from '../format.ts';
import { canonical, nameFinder } from './names.ts';
import type { Wanted } from './wanted.ts';

/** One package as the lock file names it. */
export interface Locked {
  name: string;
  version?: string;
  line: number;
  /** What it installs, which is nearly always itself alone. */
  entries: Entry[];
  wanted: Wanted[];
  /** What each of its extras adds. */
  extras?: [name: string, wanted: Wanted[]][];
}

export interface Graph {
  named: (name: string) => Locked[];
  nodesOf: (wanted: Wanted) => Node[];
}

const MAX_OF_ONE_NAME = 100;

/** Gives every entry its `needs`. An extra is a node of its own, so that one for tests adds nothing to production. */
export function link(packages: Locked[]): Graph {
  const named = nameFinder(packages, ({ name }) => name);
  const extraNodes = new Map<Locked, Map<string, Node>>();
  const pending: [Node, Wanted[]][] = [];
  for (const locked of packages) {
    if (named(locked.name).length > MAX_OF_ONE_NAME)
      throw pastLimit('has more', MAX_OF_ONE_NAME, 'entries of one name');
    for (const [extra, wanted] of locked.extras ?? []) {
      const node = { name: locked.name, version: locked.version };
      extraNodes.set(locked, (extraNodes.get(locked) ?? new Map<string, Node>()).set(canonical(extra), node));
      pending.push([node, wanted]);
    }
  }

  const nodesOf = ({ name, version, extras = [] }: Wanted): Node[] =>
    named(name)
      .filter((locked) => !version || locked.version === version)
      .flatMap((locked) => [
        ...locked.entries,
        ...extras.flatMap((extra) => extraNodes.get(locked)?.get(canonical(extra)) ?? []),
      ]);

  for (const [node, wanted] of pending) node.needs = wanted.flatMap(nodesOf);
  for (const { entries, wanted } of packages) {
    const needs = wanted.flatMap(nodesOf);
    for (const entry of entries) entry.needs = needs;
  }
  return { named, nodesOf };
}

export const directOf = ({ nodesOf }: Graph, wanted: Wanted[], development: boolean | undefined): Direct[] =>
  wanted.flatMap(nodesOf).map((node) => ({ node, development }));

/** The entries that nothing the project asks for leads to. */
export function unreached(entries: Entry[], direct: Direct[]): Entry[] {
  const reached = new Set(direct.map(({ node }) => node));
  for (const node of reached) for (const next of node.needs ?? []) reached.add(next);
  return entries.filter((entry) => !reached.has(entry) && entry.origin !== 'own');
}
