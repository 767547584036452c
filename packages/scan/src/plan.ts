// What to ask the server, which is about each package once however many files list it, and where the answers belong.
import { parsePurl, type Component, type SbomRow } from '@assay/api';
import { ecosystemOfPurl } from '@assay/domain';
import type { Placement } from '@assay/inventory';
import { canonical } from '@assay/policy';
import type { Collected } from './collect.ts';
import { besidePath, type Disk } from './disk.ts';
import type { Listing, Occurrence, Unchecked } from './report/report.ts';

/** No version is this, so only what holds for the name itself can be answered. */
const ANY_VERSION = '*';

/** The same for two components that get the same answer, such as `PyYAML` in one file and `pyyaml` in another. */
function keyOf({ purl, name, version, context }: Component): string {
  const parsed = parsePurl(purl ?? '');
  const ecosystem = parsed && ecosystemOfPurl(parsed.type);
  // Of all that an SBOM may add to a registry's purl, only these change the answer.
  const isSpecial = parsed?.subpath ?? context?.owner ?? context?.root ?? parsed?.qualifiers.get('type') === 'package';
  if (!parsed?.version || !ecosystem || isSpecial) return JSON.stringify([purl, name, version, context]);
  return `${ecosystem} ${canonical(ecosystem, `${parsed.namespace ?? ''}/${parsed.name}`)} ${parsed.version}`;
}

function locator(disk: Disk, path: string) {
  const own = disk.shown(path);
  return ({ file, line, direct, development, path: via }: Placement) => ({
    file: file ? disk.shown(besidePath(disk, path, file)) : own,
    line,
    direct,
    development,
    path: via,
  });
}

/** An included file may be read by itself too, or through two others. Of the two readings, one for production wins. */
function once<Item extends Placement>(items: Item[], identityOf: (item: Item) => unknown[]): Item[] {
  const kept = new Map<string, Item>();
  for (const item of items) {
    const key = JSON.stringify([item.file, item.line, ...identityOf(item)]);
    if (!kept.has(key) || kept.get(key)?.development) kept.set(key, item);
  }
  return [...kept.values()];
}

/** A package to ask about, and everywhere that it is listed. */
interface Question {
  component: Component;
  places: (Placement & { ref?: string | null })[];
}

/** A plan is plain data, so that it can be kept and answered later. */
export function planOf(disk: Disk, { files, unlocked }: Collected) {
  const located = files.map(({ path, inventory }) => {
    const { ecosystem, projects, serial } = inventory;
    return { inventory, holder: { ecosystem, projects, serial }, locate: locator(disk, path) };
  });
  const listed = once(
    located.flatMap(({ locate, inventory, holder }) =>
      inventory.components.map((component, at) => ({
        ...locate(component),
        ...{ component, key: keyOf(component), holder, at },
      })),
    ),
    // An SBOM on one line may repeat a component.
    ({ key, holder, at }) => [key, holder.ecosystem ?? at],
  );
  const skipped = once(
    located.flatMap(({ locate, inventory, holder }) =>
      inventory.unchecked.map(({ purl, ...entry }) => {
        const byName = purl && { ref: null, purl, name: entry.name, version: ANY_VERSION };
        const key = purl && keyOf({ ref: null, purl: `${purl}@${ANY_VERSION}`, name: '', version: '' });
        return { ...entry, ...locate(entry), byName, key, holder };
      }),
    ),
    ({ name }) => [name],
  );

  const manifests = unlocked.map(({ path, reason }): Unchecked => ({
    name: disk.shown(path),
    kind: 'manifest',
    reason,
    file: disk.shown(path),
  }));

  const questions = new Map<string, Question>();
  function add(key: string, component: Component, place: Question['places'][number]): void {
    if (!questions.get(key)?.places.push(place)) questions.set(key, { component, places: [place] });
  }
  for (const each of listed) add(each.key, each.component, { ...each, ref: each.component.ref });
  for (const each of skipped) if (each.key && each.byName) add(each.key, each.byName, each);

  return {
    files: files.map(({ path, inventory }) => ({
      path: disk.shown(path),
      format: inventory.format,
      packages: inventory.components.length,
    })),
    questions: [...questions].map(([key, question]) => ({ key, ...question })),
    /** What cannot be asked about. */
    unasked: [...skipped.filter(({ key }) => !key), ...manifests],
    ...{ listed, skipped, manifests },
  };
}

export type Plan = ReturnType<typeof planOf>;

/** `rows` has the answer to each of the plan's questions, in order. */
export function answered({ files, questions, listed, skipped, manifests }: Plan, rows: SbomRow[]): Listing {
  const answers = new Map(questions.map(({ key }, at) => [key, rows[at]]));
  const occurrences: Occurrence[] = listed.flatMap(({ component, key, holder, at, ...location }) => {
    const row = answers.get(key);
    return row ? { key, holder, location, row: { ...row, bom_ref: component.ref, purl: component.purl } } : [];
  });
  const unchecked: Unchecked[] = [];
  for (const { byName, key, holder, name, kind, reason, ...location } of skipped) {
    const row = key ? answers.get(key) : undefined;
    if (key && row && (row.error || ['block', 'warn'].includes(row.result?.verdict ?? '')))
      occurrences.push({ key, holder, location, row });
    else unchecked.push({ name, kind, reason, ...location });
  }
  return { files, occurrences, unchecked: [...unchecked, ...manifests], billedCalls: rows.length };
}
