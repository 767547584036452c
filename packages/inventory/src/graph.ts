// Places each package of a dependency graph: direct or not, for development or not, and by which path.
import type { Placement } from './inventory.ts';

export interface Node {
  name: string;
  version?: string;
  /** What it depends on. */
  needs?: Node[];
  /** When the file says so of the package itself. */
  direct?: boolean;
  development?: boolean;
}

/** Something that the project itself asks for. `development` is missing when the file does not tell. */
export interface Direct {
  node: Node;
  development?: boolean;
}

const MAX_PATH = 32;

const labelOf = ({ name, version }: Node) => (version ? `${name}@${version}` : name);

const extended = (path: string[], node: Node) =>
  path.length < MAX_PATH ? [...path, labelOf(node)] : [...path.slice(0, MAX_PATH - 2), '…', labelOf(node)];

/** A map is iterated in the order of insertion, so this is a breadth-first search. */
function shortestPaths(starts: Node[]): Map<Node, string[]> {
  const paths = new Map(starts.map((node) => [node, [labelOf(node)]]));
  for (const [node, path] of paths)
    for (const next of node.needs ?? []) if (!paths.has(next)) paths.set(next, extended(path, next));
  return paths;
}

export function reachedFrom(starts: Node[]): Set<Node> {
  const reached = new Set(starts);
  for (const node of reached) for (const next of node.needs ?? []) reached.add(next);
  return reached;
}

/** `direct` is undefined when the file does not say what the project asks for. */
export function placer(direct: Direct[] | undefined): (node: Node) => Placement {
  const startsOf = (development: boolean | undefined) =>
    (direct ?? []).filter((start) => start.development === development).map(({ node }) => node);
  const [production, untold] = [reachedFrom(startsOf(false)), reachedFrom(startsOf(undefined))];
  const paths = shortestPaths([false, undefined, true].flatMap(startsOf));

  return (node) => {
    const path = paths.get(node);
    // A package is for development only when nothing else can lead to it.
    const byGraph = path && !untold.has(node) ? true : undefined;
    return {
      direct: node.direct ?? (direct && path?.length === 1),
      development: production.has(node) ? false : (node.development ?? byGraph),
      path: path ?? (node.direct ? [labelOf(node)] : undefined),
    };
  };
}
