// What a project asks for, for the locks that leave this to pyproject.toml.
import type { Entry, Lock } from '../format.ts';
import { directOf, unreached, type Graph } from './link.ts';
import type { Manifest } from './manifest.ts';

export function askedIn(manifest: Manifest | undefined, graph: Graph, entries: Entry[]): Omit<Lock, 'entries'> {
  const projects = manifest?.project && [manifest.project];
  if (!manifest || manifest.isPartial) return { projects };
  const direct = manifest.groups.flatMap(({ wanted, development }) => directOf(graph, wanted, development));
  if (direct.length === 0) return { projects };
  // What a stale manifest does not account for may be deployed, and so may all that it needs.
  const isStale = unreached(entries, direct).some(({ needs, development }) => needs?.length && !development);
  return { projects, direct: isStale ? direct.map((one) => (one.development ? { node: one.node } : one)) : direct };
}
