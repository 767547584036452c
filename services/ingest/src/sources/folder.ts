import { createHash, hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { EcosystemId, type AnyEcosystem } from '@assay/api';
import { ecosystemOfOsv, osvFeed } from '@assay/domain';
import { chosenFolders, OSV_FOLDERS } from '@assay/feeds';
import { epssDate, readEpss } from '../formats/epss.ts';
import { readKev } from '../formats/kev.ts';
import { readPopular, readRegistry } from '../formats/names.ts';
import { readNvd } from '../formats/nvd.ts';
import { readOsvLines, readOsvZip } from '../formats/osv.ts';
import { readBytes } from '../read/bytes.ts';
import { MAX_AGE_HOURS, READER_VERSION, type Item, type ReadContext, type Source } from '../source.ts';
import { isOptionalFeed, isWholeArchive, optionalLast, osvFolderOf, sideFeedOf } from './osv-folders.ts';

type OnRead = (bytes: number) => void;

interface Layout {
  files: RegExp;
  feed: (match: RegExpExecArray) => string;
  essential: boolean;
  maxAgeHours: number | null;
  snapshot?: boolean;
  read(path: string, onRead: OnRead): AsyncIterable<Item>;
}

const readOsv = (path: string, onRead: OnRead) =>
  path.endsWith('.zip') ? readOsvZip(path, onRead) : readOsvLines(readBytes(path, onRead));
const dateOfEpss = async (path: string) =>
  (await epssDate(readBytes(path), basename(path)).catch(() => undefined)) ?? (await stat(path)).mtimeMs;
const advisories = { essential: true, maxAgeHours: MAX_AGE_HOURS.advisories };

const LAYOUT: Layout[] = [
  {
    files: /^nvd\/[^/]+\.json(\.gz)?$/i,
    feed: () => 'nvd',
    ...advisories,
    read: (path, onRead) => readNvd(readBytes(path, onRead)),
  },
  {
    files: new RegExp(`^osv/(${OSV_FOLDERS.join('|').replaceAll('.', '\\.')})/[^/]+\\.(zip|jsonl(\\.gz)?)$`, 'i'),
    feed: ([, name = '']) => osvFeed(name),
    ...advisories,
    read: readOsv,
  },
  {
    files: /^osv-other\/([\w.-]+?)\.(zip|jsonl(\.gz)?)$/i,
    // A file here must not count as the whole of a registry's advisories, whatever its name.
    feed([, name = '']) {
      const feed = osvFeed(name);
      return ecosystemOfOsv(osvFolderOf(feed) ?? '') ? sideFeedOf(feed) : feed;
    },
    ...advisories,
    read: readOsv,
  },
  {
    files: /^kev\/[^/]+\.json(\.gz)?$/i,
    feed: () => 'kev',
    essential: true,
    maxAgeHours: MAX_AGE_HOURS.kev,
    snapshot: true,
    read: (path) => readKev(readBytes(path)),
  },
  {
    files: /^epss\/[^/]+\.csv(\.gz)?$/i,
    feed: () => 'epss',
    essential: false,
    maxAgeHours: MAX_AGE_HOURS.epss,
    snapshot: true,
    async *read(path, onRead) {
      yield* readEpss(readBytes(path, onRead), await dateOfEpss(path));
    },
  },
  ...EcosystemId.options.flatMap((ecosystem): Layout[] => {
    const names = { essential: false, maxAgeHours: MAX_AGE_HOURS.names, snapshot: true };
    return [
      {
        files: new RegExp(`^names/top-${ecosystem}[^/]*\\.json(\\.gz)?$`, 'i'),
        feed: () => `popular-${ecosystem}`,
        ...names,
        read: (path) => readPopular(readBytes(path), ecosystem),
      },
      {
        files: new RegExp(`^names/all-${ecosystem}[^/]*\\.(txt|tsv|csv)(\\.gz)?$`, 'i'),
        feed: () => `registry-${ecosystem}`,
        ...names,
        read: (path) => readRegistry(readBytes(path), ecosystem),
      },
    ];
  }),
];

async function fingerprint(path: string): Promise<string> {
  const sum = createHash('sha256').update(String(READER_VERSION));
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) sum.update(chunk as Buffer);
  return sum.digest('base64url');
}

async function newestEpss(dir: string, files: string[]): Promise<string[]> {
  const dated = await Promise.all(files.map(async (file) => ({ file, date: await dateOfEpss(join(dir, file)) })));
  return dated
    .sort((a, b) => b.date - a.date)
    .slice(0, 1)
    .map(({ file }) => file);
}

async function stampOf(dir: string, files: string[]): Promise<string> {
  const stats = await Promise.all(files.map((file) => stat(join(dir, file))));
  return hash('sha1', JSON.stringify([dir, files, stats.map(({ size, mtimeMs }) => [size, mtimeMs])]));
}

async function toSource(dir: string, feed: string, layout: Layout, found: string[]): Promise<Source> {
  // A whole archive goes last, so that what the other files hold is known when its gaps are judged.
  const all = found.toSorted((a, b) => Number(isWholeArchive(feed, a)) - Number(isWholeArchive(feed, b)));
  return {
    feed,
    stamp: await stampOf(dir, all),
    essential: layout.essential && !isOptionalFeed(feed),
    maxAgeHours: layout.maxAgeHours,
    async *parts({ cursor, progress }: ReadContext) {
      const files = feed === 'epss' ? await newestEpss(dir, all) : all;
      const sizes = await Promise.all(files.map(async (file) => (await stat(join(dir, file))).size));
      const total = sizes.reduce((sum, size) => sum + size, 1);
      let done = 0;
      for (const [at, file] of files.entries()) {
        const path = join(dir, file);
        const mark = await fingerprint(path);
        const before = done;
        done += sizes[at] ?? 0;
        if (cursor[`file ${file}`] === mark) continue;
        yield {
          name: file,
          items: () => layout.read(path, (bytes) => progress(file, (before + bytes) / total)),
          cursor: { [`file ${file}`]: mark },
          snapshot: layout.snapshot,
          mayBeEmpty: /-(recent|modified)\.json/.test(file),
        };
      }
    },
  };
}

async function listFiles(dir: string, folder: string, depth: number): Promise<string[]> {
  const found: string[] = [];
  for (const name of (await readdir(join(dir, folder))).filter((entry) => !entry.startsWith('.')).sort()) {
    const path = folder ? `${folder}/${name}` : name;
    if (!(await stat(join(dir, path))).isDirectory()) found.push(path);
    else if (depth > 0) found.push(...(await listFiles(dir, path, depth - 1)));
  }
  return found;
}

/** The feeds in a folder, less the ecosystems that are not chosen. Any of them may be missing, but not all. */
export async function folderSources(dir: string, chosen?: AnyEcosystem[]): Promise<Source[]> {
  const files = await listFiles(dir, '', 2).catch((cause: unknown) => {
    throw new Error(`ingest cannot read the folder ${dir}`, { cause });
  });
  const feeds = new Map<string, { layout: Layout; files: string[] }>();
  for (const layout of LAYOUT) {
    for (const match of files.flatMap((file) => [layout.files.exec(file)].filter((found) => found !== null))) {
      const feed = layout.feed(match).toLowerCase();
      feeds.set(feed, { layout, files: [...(feeds.get(feed)?.files ?? []), match.input] });
    }
  }
  if (feeds.size === 0)
    throw new Error(`${dir} holds no feed files. Expected nvd/, osv/, osv-other/, kev/, epss/ or names/ in it`);
  const folders = chosenFolders(chosen, 'import');
  for (const folder of OSV_FOLDERS) if (!folders.includes(folder)) feeds.delete(osvFeed(folder));
  if (feeds.size === 0) throw new Error(`${dir} holds only ecosystems that FEEDS_ECOSYSTEMS leaves out`);
  return optionalLast(
    await Promise.all([...feeds].map(([feed, found]) => toSource(dir, feed, found.layout, found.files))),
  );
}
