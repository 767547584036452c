/** The spelling by which Python's tools compare the names of packages, extras and groups. */
export const canonical = (name: string) => name.toLowerCase().replace(/[-_.]+/g, '-');

/** Makes a function that finds the items of a name, however it is spelt. */
export function nameFinder<Item>(items: Item[], nameOf: (item: Item) => string): (name: string) => Item[] {
  const byName = new Map<string, Item[]>();
  for (const item of items) {
    const key = canonical(nameOf(item));
    if (!byName.get(key)?.push(item)) byName.set(key, [item]);
  }
  return (name) => byName.get(canonical(name)) ?? [];
}
