// The yarn.lock of Yarn 2 and later, which is YAML.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Direct } from '../../graph.ts';
import type { Source } from '../../source.ts';
import { shaped, type Document } from '../../syntax/document.ts';
import { lastLine } from '../../syntax/lines.ts';
import { parseYaml } from '../../syntax/yaml.ts';
import type { Lock } from '../format.ts';
import { decoded, identify, refOf, splitName, type Identity } from './address.ts';
import { manifestIn, projectsOf, Table, tableOf, wantedBy } from './manifest.ts';
import { standIns } from './missing.ts';
import { distrustUnexplained } from './unexplained.ts';
import { finder, needsOf, replacedIn, type Block } from './yarn-blocks.ts';

/** The number rises with small changes that leave the layout alone, so a few that are still to come are read. */
const MAX_VERSION = 19;
const Version = z.string().refine((text) => Number(text) <= MAX_VERSION, 'is not a known format version');
const Head = z.looseObject({ __metadata: z.object({ version: Version }) });

const Fields = z.object({
  version: z.string(),
  resolution: z.string().min(1),
  dependencies: Table.optional(),
  dependenciesMeta: Table.optional(),
  checksum: z.string().optional(),
});
/** Yarn ends each entry with this. A file in which nothing shows Yarn's hand may leave it out. */
const WholeFields = Fields.extend({ linkType: z.string().regex(/^(?:hard|soft)$/i, 'must be hard or soft') });
const BY_YARN = /^ +(?:linkType|cacheKey):/m;
type Fields = z.infer<typeof Fields>;

const MAX_PATCHES = 8;

/** A patch holds the locator of what it patches, encoded. */
function unpatched(locator: string): string {
  for (let depth = 0; depth < MAX_PATCHES && splitName(locator)[1].startsWith('patch:'); depth++)
    locator = decoded(splitName(locator)[1].replace(/^patch:|#.*/gs, ''));
  return locator;
}

function identityOf(locator: string, version: string): Identity {
  const [name, reference] = splitName(locator);
  if (reference.startsWith('workspace:')) return { name, origin: 'own' };
  if (!reference.startsWith('npm:')) return identify({ name, version }, reference);
  const [exact, parameters] = reference.slice('npm:'.length).split('::');
  return identify({ name, version: exact }, new URLSearchParams(parameters).get('__archiveUrl') ?? '', true);
}

/** One block for each locator. A patched package is the package that it patches. */
function blocksOf(document: Document, records: [string, Fields][]): Map<string, Block> {
  const blocks = new Map<string, Block>();
  for (const [key, { resolution, version, dependencies, dependenciesMeta }] of records) {
    const locator = unpatched(resolution);
    const block = blocks.get(locator) ?? {
      entry: { ...identityOf(locator, version), ref: refOf(key), line: document.lineOf(key) },
      descriptors: [],
      wanted: [],
    };
    blocks.set(locator, block);
    // Yarn applies its built-in patches itself, so nothing asks for them.
    for (const descriptor of key.split(','))
      if (!descriptor.includes('builtin<')) block.descriptors.push(descriptor.trim());
    for (const wanted of wantedBy({ dependencies }))
      block.wanted.push(
        tableOf(dependenciesMeta?.[wanted.name]).optional === 'true' ? { ...wanted, kind: 'optional' } : wanted,
      );
  }
  return blocks;
}

function recordsOf(document: Document, schema: z.ZodType<Fields>): [string, Fields][] {
  const keys = Object.keys(shaped(document, Head)).filter((key) => key !== '__metadata');
  return keys.map((key) => {
    const value = tableOf(document.value)[key];
    return [key, shaped({ value, lineOf: (...path) => document.lineOf(key, ...path) }, schema)];
  });
}

export function readBerry(source: Source): Lock {
  const [document, second] = parseYaml(source.text);
  if (!document || second) throw new FileFault('it must be one YAML document', second?.lineOf() ?? 1);
  const records = recordsOf(document, BY_YARN.test(source.text) ? WholeFields : Fields);
  const blocks = blocksOf(document, records);
  const folderOf = (locator: string) => /^workspace:(.*)/.exec(splitName(locator)[1])?.[1];
  const folders = [...blocks.keys()].flatMap((locator) => folderOf(locator) ?? []);
  // Yarn always lists the project. A file without checksums was written by hand, and may not.
  if (!folders.includes('.') && (records.length === 0 || records.some(([, { checksum }]) => checksum)))
    throw new FileFault('it has no entry for the project itself, so it is cut short or damaged', lastLine(source.text));

  const manifests = new Map(folders.map((folder) => [folder, manifestIn(source, folder)]));
  const root = manifests.get('.');
  const find = finder([...blocks.values()], [], root ? replacedIn(root) : () => true);
  const entries = [...blocks].filter(([locator]) => folderOf(locator) !== '.').map(([, { entry }]) => entry);
  const standIn = standIns(entries);
  const direct: Direct[] = [];
  for (const [locator, block] of blocks) {
    const folder = folderOf(locator);
    if (!folder) {
      block.entry.needs = block.wanted.flatMap((wanted) => needsOf(block, wanted, find, standIn));
      continue;
    }
    // The lock file lists a workspace's dependencies of every kind together.
    const kinds = new Map(wantedBy(manifests.get(folder) ?? {}).map(({ name, kind }) => [name, kind]));
    for (const wanted of block.wanted) {
      const development = kinds.has(wanted.name) ? kinds.get(wanted.name) === 'development' : undefined;
      for (const node of needsOf(block, wanted, find, standIn)) direct.push({ node, development });
    }
  }

  distrustUnexplained(entries, direct);
  const projects = [...blocks].flatMap(([locator, { entry }]) => {
    const folder = folderOf(locator);
    return folder ? { name: entry.name, version: manifests.get(folder)?.version } : [];
  });
  return {
    entries,
    direct: folders.length > 0 ? direct : undefined,
    projects: projectsOf(projects),
    workspaces: folders.filter((folder) => folder !== '.'),
  };
}
