// Searches the names that checks know.
import { parsePurl, type AdvisoryRecord } from '@assay/api';
import type { Listing, SearchResult } from '@assay/contracts';
import { requestOf } from '../check/request.ts';
import { resolve } from '../check/resolve.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { candidateOf, entryOf, keyOf, meaningsOf, toListing, type Entry, type Library } from './listing.ts';
import { containing } from './pattern.ts';
import { isExact, isWellKnown, originalsFirst, Ranking } from './ranking.ts';
import { readingsOf, type Reading } from './readings.ts';
import { scan } from './scan.ts';

const MAX_HITS = 50;

/** Only the records of packages with an incident are read, since only malware is marked. */
async function listAll(entries: Entry[], { catalog, load }: Library, version?: string): Promise<Listing[]> {
  const pairs = entries.map((entry) => ({ entry, candidate: candidateOf(entry, catalog) }));
  const suspects = pairs.filter(({ entry }) => (catalog.subjects.get(keyOf(entry)) ?? 'advisories') !== 'advisories');
  const loaded = await load(suspects.map(({ candidate }) => candidate));
  return pairs.map(({ entry, candidate }) => {
    const data = loaded.find((each) => each.candidate === candidate)?.data;
    return toListing(entry, { candidate, data }, catalog, version);
  });
}

/** An import path, such as `golang.org/x/crypto/ssh`, is covered by the module that holds it. */
const modulesAbove = (path: string, { catalog }: Library): Entry[] =>
  (ECOSYSTEMS.go.purl.parentsOf?.(path.toLowerCase()) ?? [])
    .map((name) => ({ name, ecosystem: 'go' as const }))
    .filter((entry) => catalog.subjects.has(keyOf(entry)));

async function find({ name, version, ecosystem }: Reading, library: Library) {
  const ranking = new Ranking(name, library.catalog, MAX_HITS);
  const isWanted = (entry: Entry) => !ecosystem || entry.ecosystem === ecosystem;
  const meanings = meaningsOf(name, library.catalog);
  for (const candidate of meanings) {
    const entry = entryOf(candidate);
    // Any text with a colon reads as a product. A well-known one is listed even without data, ahead of its clients.
    const isReal = candidate.target ?? (candidate.namesake?.wellKnown || !candidate.product?.includes(':'));
    if (entry && isReal && isWanted(entry)) ranking.add(entry, 'name', true);
  }
  await scan(containing(name), library, (entry, fit) => isWanted(entry) && ranking.add(entry, fit));
  for (const entry of modulesAbove(name, library).filter(isWanted)) ranking.add(entry, 'words');

  const { hits, more } = ranking.best();
  const hasExact = hits.some(({ fit }) => isExact(fit));
  const [bare] = meanings;
  const resembles = bare?.isPackage || !hasExact ? bare?.lookAlike?.resembles : undefined;
  return { hits, hasExact, about: { more, version, resembles } };
}

/** The first reading with an exact hit, else the first with any. */
async function findBest(text: string, library: Library) {
  const [literal, ...others] = readingsOf(text);
  let best = await find(literal, library);
  for (const reading of others) {
    if (best.hasExact) break;
    const found = await find(reading, library);
    if (found.hasExact || best.hits.length === 0) best = found;
  }
  return best;
}

/** A purl is judged even when no advisory names its package, so it is a hit of its own. */
function readPurl(purl: string, { catalog }: Library): { entry?: Entry; note?: string } {
  if (!parsePurl(purl)) return {};
  const request = requestOf([purl, '', 'purl', false]);
  const [candidate] = resolve(request, catalog);
  if (!candidate?.target) return { note: candidate?.gap?.note };
  return { entry: { name: request.name, ecosystem: candidate.ecosystem, ...entryOf(candidate), purl } };
}

export async function search(typed: string, library: Library): Promise<SearchResult> {
  const text = typed.trim();
  const { entry: own, note } = readPurl(text, library);
  const { hits, about } = await findBest(text, library);
  const others = (await originalsFirst(hits, library)).filter((entry) => !own || keyOf(entry) !== keyOf(own));
  return { ...about, note, hits: await listAll(own ? [own, ...others] : others, library, about.version) };
}

/** What an advisory affects. Well-known products and packages come before the many products that only bundle them. */
export async function listAffected({ id, affected }: AdvisoryRecord, library: Library): Promise<SearchResult> {
  const ranking = new Ranking(id, library.catalog, MAX_HITS);
  for (const { product, ecosystem, release } of affected) {
    const entry = { name: product, ecosystem, releases: release ? [release] : undefined };
    ranking.add(entry, ecosystem || isWellKnown(product) ? 'name' : 'words');
  }
  const { hits, more } = ranking.best();
  return { advisory: id, more, hits: await listAll(await originalsFirst(hits, library), library) };
}
