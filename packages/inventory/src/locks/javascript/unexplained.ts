import type { Direct, Node } from '../../graph.ts';

function reachedFrom(starts: Node[]): Set<Node> {
  const reached = new Set(starts);
  for (const node of reached) for (const next of node.needs ?? []) reached.add(next);
  return reached;
}

/** An entry that nothing is seen to ask for may be in production, so what it needs is not only for development. */
export function distrustUnexplained(entries: Node[], direct: Direct[]): void {
  const explained = reachedFrom(direct.map(({ node }) => node));
  for (const node of reachedFrom(entries.filter((entry) => !explained.has(entry))))
    if (explained.has(node)) node.development ??= false;
}
