// From a lock file's entries to an inventory.
import type { EcosystemId } from '@assay/api';
import { shown } from '../fault.ts';
import { placer } from '../graph.ts';
import { ORIGINS, type Inventory, type Placement } from '../inventory.ts';
import type { Format, Lock } from './format.ts';

const PURL_TYPES: Record<EcosystemId, string> = {
  npm: 'npm',
  pypi: 'pypi',
  maven: 'maven',
  go: 'golang',
  'crates.io': 'cargo',
  rubygems: 'gem',
  nuget: 'nuget',
  packagist: 'composer',
};

const encoded = (text: string) => encodeURIComponent(text.replace(/\p{Cs}/gu, '\uFFFD'));

export function purlOf(ecosystem: EcosystemId, name: string, version?: string): string {
  const path = name.split(ecosystem === 'maven' ? ':' : '/').map(encoded);
  return `pkg:${PURL_TYPES[ecosystem]}/${path.join('/')}${version ? `@${encoded(version)}` : ''}`;
}

/** Of a package that is listed twice: for development only if both are, and at the line with the shorter path. */
function merged<Listed extends Placement>(first: Listed, second: Listed): Listed {
  const nearer = (second.path?.length ?? Infinity) < (first.path?.length ?? Infinity) ? second : first;
  const development = [first, second].map((listed) => listed.development);
  return {
    ...nearer,
    direct: first.direct || second.direct,
    development: development.includes(false) ? false : first.development && second.development,
  };
}

export function listLock({ id, ecosystem }: Format, lock: Lock): Inventory {
  const place = placer(lock.direct);
  const components = new Map<string, Inventory['components'][number]>();
  const unchecked: Inventory['unchecked'] = [];

  for (const entry of lock.entries) {
    const { name, version, file, line, origin } = entry;
    if (origin || !version) {
      const kind = origin ?? 'no_version';
      unchecked.push({
        name: shown(entry.written ?? name),
        kind,
        reason: entry.reason ?? ORIGINS[kind],
        purl: kind === 'unpinned' ? purlOf(ecosystem, name) : undefined,
        file,
        line,
        ...(kind !== 'own' && place(entry)),
      });
      continue;
    }
    const purl = purlOf(ecosystem, name, version);
    const component = { ref: entry.ref ?? null, purl, name, version, file, line, ...place(entry) };
    const earlier = components.get(purl);
    components.set(purl, earlier ? merged(earlier, component) : component);
  }
  return {
    format: id,
    ecosystem,
    components: [...components.values()],
    unchecked,
    projects: (lock.projects ?? []).map((project) => ({
      ...project,
      purl: purlOf(ecosystem, project.name, project.version),
    })),
    folders: ['.', ...(lock.workspaces ?? [])],
  };
}
