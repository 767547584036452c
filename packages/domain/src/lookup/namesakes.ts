// The other products and packages that have a result's name.
import type { ResultContext } from '@assay/contracts';
import { evaluate } from '../check/evaluate.ts';
import { judge } from '../check/judge.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { findProduct, findProgram } from '../names/products.ts';
import { candidateOf, entryOf, keyOf, meaningsOf, toListing, type Entry, type Library } from './listing.ts';
import { exactly, lastPart } from './pattern.ts';
import { originalsFirst, Ranking } from './ranking.ts';
import { scan } from './scan.ts';

const MAX_WEIGHED = 24;
const MAX_NAMESAKES = 6;

/** A product also goes by its aliases, but not by every word of its CPEs, such as the `server` of `mongodb:server`. */
function namesOf(asked: string, own: Entry | undefined): string[] {
  const product = own?.ecosystem === null ? findProduct(own.name) : undefined;
  const aliases = product?.words.filter((word) => findProgram(word) === product) ?? [];
  return [...new Set([lastPart(asked), ...aliases])];
}

/** `own` is what answered for the name, if anything did. Without a `version`, none of the others is judged. */
export async function namesakesOf(
  asked: string,
  own: Entry | undefined,
  version: string | undefined,
  library: Library,
): Promise<Pick<ResultContext, 'namesakes' | 'more_namesakes'>> {
  const { catalog, load } = library;
  const names = namesOf(asked, own);
  const ranking = new Ranking(lastPart(asked), catalog, MAX_WEIGHED);
  const isOther = (entry: Entry) => !own || keyOf(entry) !== keyOf(own);

  // An alias such as `ssh` or `file` also names unrelated products, so only packages are looked for under those.
  for (const [at, name] of [asked, ...names].entries()) {
    for (const candidate of meaningsOf(name, catalog)) {
      const entry = candidate.target && entryOf(candidate);
      if (entry && isOther(entry) && (at < 2 || entry.ecosystem)) ranking.add(entry, 'name', at < 2);
    }
  }
  // Two packages that only end alike, as `symfony/core` and `org.acme:core` do, do not share a name.
  if (!own?.ecosystem || lastPart(asked) === asked) {
    await scan(exactly(names), library, (entry, fit) => {
      const { ecosystem } = entry;
      // In its own registry, a name without its group or path is short for the packages that end in it.
      const mayBeMeant = ecosystem !== own?.ecosystem || fit === 'part';
      if (ecosystem && mayBeMeant && !isDistro(ecosystem)) ranking.add(entry, fit);
    });
  }

  const { hits } = ranking.best();
  const entries = (await originalsFirst(hits, library)).slice(0, MAX_NAMESAKES);
  const loaded = await load(entries.map((entry) => candidateOf(entry, catalog)));
  const namesakes = [];
  for (const [at, entry] of entries.entries()) {
    const other = loaded[at];
    if (!other) continue;
    await library.pause();
    const verdict = version && judge(evaluate(other.candidate, version, other.data)).verdict;
    namesakes.push({
      ...toListing(entry, other, catalog),
      verdict: verdict === 'block' || verdict === 'warn' ? verdict : undefined,
    });
  }
  return { namesakes, more_namesakes: hits.length > entries.length };
}
