import { createWriteStream, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { zip64 } from '@assay/testing';
import { feedFiles, textOf, zipTexts } from './raw-feeds.ts';

const OSV_DATABASES = 'GHSA MAL PYSEC BIT LWA GSD GO RUSTSEC DSA DLA DTSA ALSA ALBA ALEA RLSA RXSA USN LSN'.split(' ');
const BEFORE_NAMES = new RegExp(
  `"(?:${OSV_DATABASES.join('|')})-|cpe:2\\.3:[aoh]:|"(?:vendor|name|project)": ?"@?`,
  'g',
);

/** Copy 0 is the original. In each other copy, every CVE, OSV id, vendor and package has a name of its own. */
function rename(text: string, copy: number): string {
  if (copy === 0) return text;
  return text
    .replace(/CVE-(\d{4})-(\d+)/g, (_, year: string, number: string) => `CVE-${year}-${copy}${number.padStart(7, '0')}`)
    .replace(BEFORE_NAMES, `$&c${copy}-`);
}

/** For files that must stay one file: the list in them gets every copy's entries. */
function joined(text: string, copies: number[], field: string): string {
  const lists = copies.map((copy) => (JSON.parse(rename(text, copy)) as Record<string, unknown[]>)[field] ?? []);
  return JSON.stringify({ ...(JSON.parse(text) as object), [field]: lists.flat() });
}

/** Writes a feeds folder that holds the given copies of `feeds`. Without copy 0, it leaves out the feeds that replace. */
export async function writeRenamed(feeds: string, copies: number[], target: string): Promise<string> {
  const write = (file: string, text: string) =>
    writeFileSync(join(target, file), file.endsWith('.gz') ? gzipSync(text, { level: 1 }) : text);
  for (const file of feedFiles(feeds).filter((name) => copies.includes(0) || /^(nvd|osv)/.test(name))) {
    const path = join(feeds, file);
    mkdirSync(dirname(join(target, file)), { recursive: true });
    if (file.endsWith('.zip')) {
      const texts = async function* () {
        for await (const text of zipTexts(path)) for (const copy of copies) yield rename(text, copy);
      };
      await pipeline(zip64(texts()), createWriteStream(join(target, file)));
      continue;
    }
    const text = textOf(path);
    if (file.startsWith('nvd/'))
      for (const copy of copies) write(file.replace('nvd/', `nvd/${copy}-`), rename(text, copy));
    else if (file.endsWith('.json'))
      write(file, joined(text, copies, file.startsWith('kev/') ? 'vulnerabilities' : 'rows'));
    else
      write(
        file,
        copies
          .map((copy, at) => rename(at > 0 && file.includes('.csv') ? text.slice(text.indexOf('\nCVE-')) : text, copy))
          .join('\n'),
      );
  }
  return target;
}
