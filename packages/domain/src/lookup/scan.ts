// Finds names in the catalog itself. An index would cost memory, and would be out of date after every new incident.
import { EcosystemId } from '@assay/api';
import { splitRelease } from '../distros/releases.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { splitSubject } from '../names/packages.ts';
import { TABLED_PRODUCTS, tabledProducts, type Product } from '../names/products.ts';
import type { Entry, Library } from './listing.ts';
import { FITS, type Fit, type Pattern } from './pattern.ts';

const NAMES_PER_PAUSE = 1000;

export type Found = (entry: Entry, fit: Fit) => void;

/** The best fit of any of a well-known product's names, or of all of them together, as "apache httpd" needs. */
function fitOfProduct({ slug, name, words, subjects }: Product, pattern: Pattern): Fit | undefined {
  const names = [slug, name, ...words, ...subjects.map((subject) => splitSubject(subject)[1])];
  const fits = [...names, names.join(' ').replace(/[:/]/g, ' ')].map((each) => pattern.fit(each));
  return FITS.find((fit) => fits.includes(fit));
}

function entryOfSubject(subject: string): Entry | undefined {
  const [kind, name] = splitSubject(subject);
  if (kind === 'cpe') return tabledProducts(subject).length > 0 ? undefined : { name, ecosystem: null };
  if (!isDistro(kind)) return Object.hasOwn(ECOSYSTEMS, kind) ? { name, ecosystem: kind as EcosystemId } : undefined;
  const [release, source] = splitRelease(name);
  return { name: source, ecosystem: kind, releases: [release] };
}

/** Reports each covered name that fits. One may come twice, and a distribution's package comes once per release. */
export async function scan(pattern: Pattern, { catalog, pause }: Library, found: Found): Promise<void> {
  for (const product of TABLED_PRODUCTS) {
    const fit = product.subjects.some((subject) => catalog.subjects.has(subject)) && fitOfProduct(product, pattern);
    if (fit) found({ name: product.slug, ecosystem: null }, fit);
  }

  async function sift(texts: Iterable<string>, toEntry: (text: string) => Entry | undefined) {
    let seen = 0;
    for (const text of texts) {
      if (seen++ % NAMES_PER_PAUSE === 0) await pause();
      const entry = pattern.sieve.test(text) && toEntry(text);
      const fit = entry && pattern.fit(entry.name);
      if (fit) found(entry, fit);
    }
  }
  await sift(catalog.subjects.keys(), entryOfSubject);
  for (const ecosystem of EcosystemId.options.filter((id) => catalog.dataset.advisoriesLoaded[id]))
    await sift(catalog.registries[ecosystem].popular.keys(), (name) => ({ name, ecosystem }));
}
