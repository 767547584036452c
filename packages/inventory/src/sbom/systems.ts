// Which operating system each of a document's packages is installed on.
import type { Component, System } from '@assay/api';
import { MAX_SYSTEMS } from './bounds.ts';

/** From a component's place in the document to that of one which it contains or depends on. */
export type Edge = [from: number | undefined, to: number | undefined];

export const isDistroPurl = (purl: string | null) => /^\s*pkg:\/*(deb|apk|alpine|rpm)\//i.test(purl ?? '');

export const placesByRef = (components: Component[]) => new Map(components.map(({ ref }, at) => [ref, at]));

function childrenBy(edges: Edge[]): Map<number, number[]> {
  const children = new Map<number, number[]>();
  for (const [from, to] of edges) {
    if (from === undefined || to === undefined) continue;
    if (!children.has(from)) children.set(from, []);
    children.get(from)?.push(to);
  }
  return children;
}

/** For a component's place: the systems that lead to it, or all of the document's when none does. */
export function systemFinder(
  components: Component[],
  isSystem: (at: number) => boolean,
  edges: () => Edge[],
): (at: number) => System[] {
  const distinct = new Map<string, { system: System; reached: Set<number> }>();
  for (const [at, { name, version }] of components.entries()) {
    if (!isSystem(at)) continue;
    const key = JSON.stringify([name, version]);
    if (!distinct.has(key)) distinct.set(key, { system: { name, version }, reached: new Set() });
    distinct.get(key)?.reached.add(at);
  }
  const all = distinct.size > MAX_SYSTEMS ? [] : [...distinct.values()];
  if (all.length > 1) {
    const children = childrenBy(edges());
    for (const { reached } of all)
      for (const at of reached) for (const child of children.get(at) ?? []) reached.add(child);
  }
  return (at) => {
    const leading = all.filter(({ reached }) => reached.has(at));
    return (leading.length > 0 ? leading : all).map(({ system }) => system);
  };
}
