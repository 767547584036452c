import type { Catalog, EcosystemId } from '@assay/api';

export interface Entry {
  name: string;
  ecosystem?: EcosystemId;
  /** What a search looks through. */
  text: string;
}

export const entriesOf = ({ cve_products, supply_chain_packages }: Catalog): Entry[] => [
  ...cve_products.map(({ slug, display_name }) => ({
    name: slug,
    text: `${slug} ${display_name}`.toLowerCase(),
  })),
  ...supply_chain_packages.map(({ package: name, ecosystem }) => ({ name, ecosystem, text: name.toLowerCase() })),
];

/** The best matches, exact names and then prefixes first. One pass and no sort, since there can be a million names. */
export function search(entries: Entry[], query: string, limit: number): { best: Entry[]; total: number } {
  const wanted = query.trim().toLowerCase();
  const ranks: [Entry[], Entry[], Entry[]] = [[], [], []];
  let total = 0;
  for (const entry of entries) {
    const at = entry.text.indexOf(wanted);
    if (at < 0) continue;
    total++;
    const rank = ranks[at > 0 ? 2 : entry.name.length === wanted.length ? 0 : 1];
    if (rank.length < limit) rank.push(entry);
  }
  return { best: ranks.flat().slice(0, limit), total };
}
