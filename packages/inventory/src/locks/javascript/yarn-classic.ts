// The yarn.lock of Yarn 1. It says nothing of the project, so that comes from the manifests.
import { posix } from 'node:path';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { lastLine } from '../../syntax/lines.ts';
import type { Entry, Lock } from '../format.ts';
import { identify, isRange, refOf, splitName, type Identity } from './address.ts';
import { isRequired, manifestIn, projectsOf, tableOf, textOf, textsOf, wantedBy, type Manifest } from './manifest.ts';
import { quoted, standIns } from './missing.ts';
import { distrustUnexplained } from './unexplained.ts';
import { finder, needsOf, replacedIn, type Block } from './yarn-blocks.ts';
import { parseClassic, type Section } from './yarn-syntax.ts';

const HEADER = /^#[ \t]*yarn lockfile v(\d+)/m;
const ALIAS = /^npm:(?=[@a-z]|[^@]*@)/i;

function identityOf({ keys, values }: Section): Identity {
  const descriptors = keys.map(splitName);
  const alias = descriptors.find(([, range]) => ALIAS.test(range))?.[1].slice('npm:'.length);
  const claim = { name: splitName(alias ?? keys[0] ?? '')[0], version: values.get('version') };
  const address = descriptors.find(([, range]) => !isRange(range) && !range.startsWith('npm:'))?.[1];
  return identify(claim, values.get('resolved') ?? address, !address);
}

function blockOf(section: Section): Block {
  const { keys, values, sections, line } = section;
  const [key = ''] = keys;
  if (!values.get('version')) throw new FileFault(`${quoted(key)} has no version`, line);
  const empty = sections.find((inner) => inner.values.size === 0);
  if (empty) throw new FileFault('a list is empty, so it is cut short or damaged', empty.line);
  const fields = Object.fromEntries(sections.map((inner) => [inner.keys.join(), Object.fromEntries(inner.values)]));
  return { entry: { ...identityOf(section), ref: refOf(key), line }, descriptors: keys, wanted: wantedBy(fields) };
}

function blocksOf(text: string): Block[] {
  const [, version] = HEADER.exec(text) ?? [];
  if (version && version !== '1') throw new FileFault('its format version is not known', 1);
  const sections = parseClassic(text);
  if (!version && sections.length === 0) throw new FileFault('it has no header and no entries', lastLine(text));
  const blocks = sections.map(blockOf);
  // Local packages have no address, and some teams strip them all.
  const addressed = sections.filter((_, at) => !blocks[at]?.entry.origin).map(({ values }) => values.has('resolved'));
  if (addressed.length > 1 && addressed.indexOf(false) === addressed.length - 1 && sections.at(-1)?.values.size === 1)
    throw new FileFault('its last entry has no address, so it is cut short', lastLine(text));
  return blocks;
}

function workspacesOf(source: Source, patterns: string[]): { folder: string; manifest?: Manifest }[] {
  const paths = patterns.length > 0 ? source.find(patterns.map((glob) => posix.join(glob, 'package.json'))) : [];
  const folders = paths.map((path) => posix.dirname(path)).filter((folder) => folder !== '.');
  return folders.map((folder) => ({ folder, manifest: manifestIn(source, folder) }));
}

export function readClassic(source: Source): Lock {
  const blocks = blocksOf(source.text);
  const root = manifestIn(source);
  const patterns = textsOf(tableOf(root?.workspaces).packages ?? root?.workspaces);
  const workspaces = workspacesOf(source, patterns);
  const own = workspaces.map(({ folder, manifest }): Entry => {
    return { name: textOf(manifest?.name) ?? folder, origin: 'own', file: `${folder}/package.json`, line: 1 };
  });
  const ownNames = new Set(own.map(({ name }) => name));
  const manifests = [root, ...workspaces.map(({ manifest }) => manifest)];
  const asked = manifests.flatMap((manifest) => wantedBy(manifest ?? {})).filter(({ kind }) => kind !== 'peer');
  const find = finder(blocks, asked, replacedIn(root));

  const entries = [...blocks.map(({ entry }) => entry), ...own];
  const standIn = standIns(entries);
  const seesAll = !manifests.includes(undefined) && (patterns.length === 0 || workspaces.length > 0);
  // A workspace answers a dependency without an entry, and one whose manifest is missing has no known name.
  // A name that sorts after the last entry is more likely to have been cut off.
  const mayBeOwn = (name: string) =>
    ownNames.has(name) || (root && !seesAll && name < (blocks.at(-1)?.descriptors[0] ?? ''));
  for (const block of blocks)
    block.entry.needs = block.wanted.flatMap((wanted) => {
      if (!mayBeOwn(wanted.name) || find(wanted).length > 0) return needsOf(block, wanted, find, standIn);
      return ownNames.has(wanted.name) ? [] : standIn(wanted.name, block.entry.line);
    });
  if (!root) return { entries };

  const direct = asked.flatMap((wanted) => {
    const { name, kind } = wanted;
    const found = find(wanted);
    const isMissing = found.length === 0 && isRequired(wanted) && !ownNames.has(name);
    const development = kind === 'development' && (seesAll || undefined);
    return (isMissing ? [standIn(name, 1)] : found).map((node) => ({ node, development }));
  });
  distrustUnexplained(entries, direct);
  return { entries, direct, projects: projectsOf(manifests), workspaces: workspaces.map(({ folder }) => folder) };
}
