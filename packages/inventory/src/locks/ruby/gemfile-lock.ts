// The gems of a Gemfile.lock file, and which of them the project asks for.
import { FileFault } from '../../fault.ts';
import type { Direct, Node } from '../../graph.ts';
import type { Origin } from '../../inventory.ts';
import type { Source } from '../../source.ts';
import type { Entry, Format, Lock } from '../format.ts';
import { opensWith } from '../opening.ts';
import { optionalBeside } from '../optional.ts';
import { developmentByGem } from './gemfile.ts';
import { sectionsOf, type Sections, type Spec } from './sections.ts';

type Gem = Entry & { needs: Node[] };

/** Bundler is there before the gems are, and does not lock itself among them. */
const BUNDLER = 'bundler';
/** Platforms may lock different versions of a gem. Each is linked to all that need it, so there must be few. */
const MAX_VERSIONS = 16;

function originOf({ section, remote = '' }: Spec): Origin | undefined {
  // Appraisal's files are one folder below the gem.
  if (section === 'PATH') return /^\.\.?\/?$/.test(remote) ? 'own' : 'path';
  if (section === 'GIT') return 'git';
  return section === 'GEM' ? undefined : 'url';
}

/** By name. The builds of one version for several platforms are one gem. */
function gemsOf(specs: Spec[]): Map<string, Gem[]> {
  const gems = new Map<string, Gem[]>();
  const pairs = specs.map((spec) => {
    const [{ name, version, line }, origin] = [spec, originOf(spec)];
    const versions = gems.get(name) ?? [];
    let gem = versions.find((other) => other.version === version && other.origin === origin);
    if (!gem) versions.push((gem = { name, version, line, origin, needs: [] }));
    if (versions.length > MAX_VERSIONS)
      throw new FileFault(`it locks ${name} at more than ${MAX_VERSIONS} versions`, line);
    gems.set(name, versions);
    return { spec, gem };
  });
  for (const { spec, gem } of pairs)
    for (const { name, line } of spec.needs) {
      const needed = gems.get(name);
      if (needed) gem.needs.push(...needed);
      else if (name !== BUNDLER) throw new FileFault(`${spec.name} depends on ${name}, which it does not list`, line);
    }
  return gems;
}

function unlocked({ dependencies, checksums }: Sections, gems: Map<string, Gem[]>): Entry[] {
  const missing = dependencies.filter(({ name }) => !gems.has(name) && name !== BUNDLER);
  const summed = new Set(checksums.map(({ name }) => name));
  const lost = missing.find(({ name }) => summed.has(name));
  if (lost) throw new FileFault(`${lost.name} has a checksum, but is not among its gems`, lost.line);
  const reason = 'it has no locked version, as when a gem is only for other platforms';
  return missing.map(({ name, line, hasOwnSource }) => ({
    name,
    line,
    origin: hasOwnSource ? 'no_version' : 'unpinned',
    reason,
  }));
}

function gemfileOf(source: Source): Map<string, boolean | undefined> | undefined {
  const lock = source.path.slice(source.path.lastIndexOf('/') + 1).replace(/\.gz$/i, '');
  const gemfile = lock.replace(/\.locked$/i, '.rb').replace(/\.lock$/i, '');
  return gemfile === lock ? undefined : optionalBeside(source, gemfile, developmentByGem);
}

function read(source: Source): Lock {
  const sections = sectionsOf(source.text);
  const gems = gemsOf(sections.specs);
  const [locked, missing, gemfile] = [[...gems.values()].flat(), unlocked(sections, gems), gemfileOf(source)];
  const own = locked.filter(({ origin }) => origin === 'own');

  const asked = [...sections.dependencies.flatMap(({ name }) => gems.get(name) ?? []), ...missing];
  const direct: Direct[] = [
    ...asked.map((node) => ({ node, development: gemfile?.get(node.name) })),
    ...own.flatMap(({ needs }) => needs.map((node) => ({ node, development: false }))),
  ];
  return { entries: [...locked, ...missing], direct, projects: own.map(({ name, version }) => ({ name, version })) };
}

const MARKER = /^[ \t]+specs:[ \t]*$/m;

export const gemfileLock: Format = {
  id: 'Gemfile.lock',
  ecosystem: 'rubygems',
  fileName: /(?:^|[/.])gemfile\.lock$|(?:^|\/)gems\.locked$/i,
  marker: MARKER,
  recognises: opensWith(/^(?:GEM|GIT|PATH|PLUGIN SOURCE)$/, MARKER),
  read,
};
