/** Fewer versions say too little about how far a project has come. */
const MIN_KNOWN = 3;
/** Patch and build numbers do grow by hundreds, so they are judged only in a series of which this many are known. */
const MIN_PATCHES = 5;
const isFarAbove = (number: number, highest: number) => number > 3 * highest + 14;

function numbersOf(version: string): [major: number, minor: number, patch: number] {
  const [major = '', minor = '', patch = ''] = version.split('.', 3);
  return [parseInt(major.startsWith('v') ? major.slice(1) : major), parseInt(minor) || 0, parseInt(patch) || 0];
}

/** Gives the note for a version far beyond all the `known` ones, as 2.141 is for log4j: most likely a dot was lost. */
export function horizonOf(known: string[]): (version: string) => string | undefined {
  const highestMinor = new Map<number, number>();
  const patches = new Map<string, Set<number>>();
  let highestMajor = 0;
  for (const version of known) {
    const [major, minor, patch] = numbersOf(version);
    if (Number.isNaN(major)) continue;
    highestMajor = Math.max(highestMajor, major);
    highestMinor.set(major, Math.max(highestMinor.get(major) ?? 0, minor));
    patches.set(`${major}.${minor}`, (patches.get(`${major}.${minor}`) ?? new Set<number>()).add(patch));
  }
  if (new Set(known).size < MIN_KNOWN) return () => undefined;
  const highestPatch = new Map(
    [...patches].flatMap(([series, seen]) => (seen.size < MIN_PATCHES ? [] : [[series, Math.max(...seen)]])),
  );

  function passedEnd([major, minor, patch]: ReturnType<typeof numbersOf>): string | undefined {
    if (isFarAbove(major, highestMajor)) return `${highestMajor}.${highestMinor.get(highestMajor)}`;
    if (isFarAbove(minor, highestMinor.get(major) ?? Infinity)) return `${major}.${highestMinor.get(major)}`;
    const last = highestPatch.size > 0 ? highestPatch.get(`${major}.${minor}`) : undefined;
    return last !== undefined && isFarAbove(patch, last) ? `${major}.${minor}.${last}` : undefined;
  }

  return (version) => {
    const end = passedEnd(numbersOf(version));
    return end && `This version is far beyond ${end}, where the advisories end. Check it for a typing mistake.`;
  };
}
