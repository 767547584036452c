// Reads a drop as `assay scan` reads a folder. A loose file that is of no use in that reading counts as named.
import { basename, join } from 'node:path';
import { manifestNamed } from '@assay/inventory';
import { collect, excludedBy, findPolicy, loadTerms, planOf, Unreadable, words } from '@assay/scan';
import type { Collected, Disk, Plan, Terms } from '@assay/scan';
import { droppedDisk, ROOT, type DroppedFile } from './dropped-disk.ts';

/** All that is needed to ask the server and to report, without the files. */
export interface Job {
  title: string;
  plan: Plan;
  terms: Terms;
}

/** Files that tools keep beside a lock file, and that are dropped with it to no purpose but no harm. */
const COMPANION = /^(pnpm-workspace\.yaml|\..*)$/;
const GO_COMPANION = /^go\.(sum|work|work\.sum)$/;
const MAX_NAMED = 3;

const WHAT_TO_DROP = 'Drop a lock file, an SBOM in JSON, or a project’s folder.';

/** What a manifest lacks says more than why it is no lock file. */
function explained(disk: Disk, { faults }: Unreadable, named: string[]): Unreadable {
  const manifestAt = (path: string) => (named.includes(path) ? manifestNamed(basename(path)) : undefined);
  const reworded = [...faults].map(([path, fault]) => {
    const manifest = manifestAt(path);
    return [path, manifest ? `${disk.shown(path)}: ${manifest.reason}` : fault] as const;
  });
  const wrong = named.filter((path) => faults.has(path));
  const advice = [
    reworded.some(([, fault]) => fault.endsWith('includes does not exist')) &&
      'Drop the two together, or the folder that holds both.',
    wrong.some((path) => manifestAt(path)?.ecosystem) && 'Drop it together with its lock file.',
    wrong.some((path) => GO_COMPANION.test(basename(path))) && 'Drop it together with its go.mod.',
    wrong.length > 0 && WHAT_TO_DROP,
  ].find(Boolean);
  return new Unreadable(new Map(reworded), `. ${advice || 'Repair it or write it again, and drop it once more.'}`);
}

function nothingIn(disk: Disk, title: string, { unlocked }: Collected): Error {
  if (unlocked.length === 0) return new Error(`No lock file or SBOM was found in ${title}. ${WHAT_TO_DROP}`);
  return new Unreadable(new Map(unlocked.map(({ path, reason }) => [path, `${disk.shown(path)}: ${reason}`])), '.');
}

/** Throws an error that names each file that cannot be scanned, and says what to do. */
export async function readDropped(dropped: DroppedFile[]): Promise<Job> {
  const plain = droppedDisk(dropped);
  const used = new Set<string>();
  const disk: Disk = { ...plain, read: (path) => (used.add(path), plain.read(path)) };
  const tops = disk.list(ROOT).map(({ name }) => join(ROOT, name));
  const loose = tops.filter((path) => disk.kindOf(path) === 'file');
  const folders = [...tops.filter((path) => !loose.includes(path)), ...(loose.length > 0 ? [ROOT] : [])];

  const policy = findPolicy(disk, folders);
  const terms = await loadTerms(disk, { policy });
  const collectWith = (named: string[]) =>
    collect(disk, [...named, ...folders], excludedBy(terms, policy), []).catch((error: unknown) => {
      throw error instanceof Unreadable ? explained(disk, error, named) : error;
    });

  const found = await collectWith([]);
  for (const { path } of found.files) used.add(path);
  const isOfUse = (path: string) =>
    used.has(path) ||
    manifestNamed(basename(path)) ||
    [COMPANION, GO_COMPANION].some((each) => each.test(basename(path)));
  const others = loose.filter((path) => path !== policy);
  const strays = others.filter((path) => !isOfUse(path));
  const named = found.files.length + strays.length > 0 ? strays : others;
  const collected = named.length > 0 ? await collectWith(named) : found;

  const title = words.some(
    tops.map((path) => disk.shown(path)),
    MAX_NAMED,
  );
  if (collected.files.length === 0) throw nothingIn(disk, title, collected);
  return { title, plan: planOf(disk, collected), terms };
}
