// Asks the server about each package once, however many files list it.
import { parsePurl, type Component, type SbomRow } from '@assay/api';
import { ecosystemOfPurl } from '@assay/domain';
import type { Placement } from '@assay/inventory';
import { canonical } from '@assay/policy';
import type { Listing, Occurrence, Unchecked } from '../report/report.ts';
import type { Collected } from './collect.ts';
import { besidePath, shownPath } from './files.ts';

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

function locator(path: string) {
  const own = shownPath(path);
  return ({ file, line, direct, development, path: via }: Placement) => ({
    file: file ? shownPath(besidePath(path, file)) : own,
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
export interface Question {
  component: Component;
  places: (Placement & { ref?: string | null })[];
}

/** `check` is also told of what cannot be asked about. */
export async function ask(
  { files, unlocked }: Collected,
  check: (questions: Question[], unasked: Unchecked[]) => Promise<SbomRow[]>,
): Promise<Listing> {
  const located = files.map(({ path, inventory }) => ({ inventory, locate: locator(path) }));
  const listed = once(
    located.flatMap(({ locate, inventory }) =>
      inventory.components.map((component, at) => ({
        ...locate(component),
        ...{ component, key: keyOf(component), holder: inventory, at },
      })),
    ),
    // An SBOM on one line may repeat a component.
    ({ key, holder, at }) => [key, holder.ecosystem ?? at],
  );
  const skipped = once(
    located.flatMap(({ locate, inventory }) =>
      inventory.unchecked.map(({ purl, ...entry }) => {
        const byName = purl && { ref: null, purl, name: entry.name, version: ANY_VERSION };
        const key = purl && keyOf({ ref: null, purl: `${purl}@${ANY_VERSION}`, name: '', version: '' });
        return { ...entry, ...locate(entry), byName, key, holder: inventory };
      }),
    ),
    ({ name }) => [name],
  );

  const manifests = unlocked.map(({ path, reason }): Unchecked => ({
    name: shownPath(path),
    kind: 'manifest',
    reason,
    file: shownPath(path),
  }));

  const questions = new Map<string, Question>();
  function add(key: string, component: Component, place: Question['places'][number]): void {
    if (!questions.get(key)?.places.push(place)) questions.set(key, { component, places: [place] });
  }
  for (const each of listed) add(each.key, each.component, { ...each, ref: each.component.ref });
  for (const each of skipped) if (each.key && each.byName) add(each.key, each.byName, each);
  const rows = await check([...questions.values()], [...skipped.filter(({ key }) => !key), ...manifests]);
  const answers = new Map([...questions.keys()].map((key, at) => [key, rows[at]]));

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

  return {
    files: files.map(({ path, inventory }) => ({
      path: shownPath(path),
      format: inventory.format,
      packages: inventory.components.length,
    })),
    occurrences,
    unchecked: [...unchecked, ...manifests],
    billedCalls: rows.length,
  };
}
