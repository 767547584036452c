// The order of hits.
import type { Catalog } from '../check/catalog.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { findProduct, findProgram, looseName, tabledProducts } from '../names/products.ts';
import { candidateOf, keyOf, type Entry, type Library } from './listing.ts';
import { FITS, type Fit } from './pattern.ts';

export interface Hit {
  entry: Entry;
  fit: Fit;
  /** A check finds it under the very text. */
  meant: boolean;
  /** Compared number by number, lowest first. */
  order: number[];
}

/** A shorter text begins the names of too many products. */
const MIN_BEGINNING = 4;

export const isWellKnown = (slug: string) => tabledProducts(findProduct(slug)?.subjects[0] ?? '').length > 0;

export const isExact = (fit: Fit) => fit === 'name' || fit === 'part';

/**
 * Exact names come before partial ones, and in each group products come before packages. A well-known product counts as
 * exact for any word of its name and for its beginning, so that "exchange" and "mongo" lead to servers, not to libraries.
 */
function orderOf(entry: Entry, fit: Fit, meant: boolean, text: string, catalog: Catalog): number[] {
  const { name, ecosystem } = entry;
  const closeness = FITS.indexOf(fit);
  const group = isExact(fit) ? 0 : closeness;
  if (ecosystem === null) {
    if (!isWellKnown(name)) return [group, 2, Number(!meant)];
    const isAlias = (findProduct(text) ?? findProgram(text))?.slug === name;
    const begins = text.length >= MIN_BEGINNING && name.startsWith(looseName(text));
    return [fit === 'letters' && !begins ? group : 0, isAlias ? 0 : 1, Number(!begins), closeness];
  }
  if (isDistro(ecosystem)) return [group, 4];
  const { popular } = catalog.registries[ecosystem];
  const position = popular.get(name);
  const isOnlyMalware = position === undefined && catalog.subjects.get(keyOf(entry)) === 'incidents';
  return [group, 3, Number(!meant), Number(isOnlyMalware), position === undefined ? 1 : position / popular.size];
}

function byOrder(a: Hit, b: Hit): number {
  const at = a.order.findIndex((value, place) => value !== b.order[place]);
  return (a.order[at] ?? 0) - (b.order[at] ?? 0);
}

const compare = (a: Hit, b: Hit) =>
  byOrder(a, b) || a.entry.name.length - b.entry.name.length || (keyOf(a.entry) < keyOf(b.entry) ? -1 : 1);

/** Of exact hits that tie, the one with the most advisories is likeliest to be the original, and not a fork or a plug-in. */
export async function originalsFirst(hits: Hit[], { catalog, load }: Library): Promise<Entry[]> {
  const tied = hits.filter((hit) => isExact(hit.fit) && hits.some((other) => other !== hit && !byOrder(hit, other)));
  const loaded = await load(tied.map(({ entry }) => candidateOf(entry, catalog)));
  const size = (hit: Hit) => loaded[tied.indexOf(hit)]?.data?.advisories ?? 0;
  return hits.toSorted((a, b) => byOrder(a, b) || size(b) - size(a)).map(({ entry }) => entry);
}

/** Keeps the best `limit` hits for a text, however many are added, and beyond them every package that it means. */
export class Ranking {
  private hits = new Map<string, Hit>();
  /** The last hit within the limit, once some have been dropped. */
  private last: Hit | undefined;

  constructor(
    private readonly text: string,
    private readonly catalog: Catalog,
    private readonly limit: number,
  ) {}

  /** An entry keeps the fit with which it came first. */
  add(entry: Entry, fit: Fit, meant = false): void {
    const known = this.hits.get(keyOf(entry));
    if (known) return void known.entry.releases?.push(...(entry.releases ?? []));
    const hit = { entry, fit, meant, order: orderOf(entry, fit, meant, this.text, this.catalog) };
    if (!meant && this.last && compare(hit, this.last) > 0) return;
    this.hits.set(keyOf(entry), hit);
    if (this.hits.size > 4 * this.limit) this.best();
  }

  best(): { hits: Hit[]; more: boolean } {
    const sorted = [...this.hits.values()].sort(compare);
    const hits = sorted.filter(({ meant, entry }, at) => at < this.limit || (meant && entry.ecosystem));
    if (hits.length < sorted.length) this.last = sorted[this.limit - 1];
    this.hits = new Map(hits.map((hit) => [keyOf(hit.entry), hit]));
    return { hits, more: this.last !== undefined };
  }
}
