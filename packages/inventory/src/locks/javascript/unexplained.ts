import { reachedFrom, type Direct, type Node } from '../../graph.ts';

/** An entry that nothing is seen to ask for may be in production, so what it needs is not only for development. */
export function distrustUnexplained(entries: Node[], direct: Direct[]): void {
  const explained = reachedFrom(direct.map(({ node }) => node));
  for (const node of reachedFrom(entries.filter((entry) => !explained.has(entry))))
    if (explained.has(node)) node.development ??= false;
}
