/** Fewer versions say too little about how far a project has come. */
const MIN_KNOWN = 3;
const isFarAbove = (number: number, highest: number) => number > 4 * highest + 20;

function firstNumbers(version: string): [major: number, minor: number] {
  const dot = version.indexOf('.');
  return [
    parseInt(version.startsWith('v') ? version.slice(1) : version),
    dot < 0 ? 0 : parseInt(version.slice(dot + 1)),
  ];
}

/**
 * Gives the note for a version far beyond all the `known` ones, as 2.141 is for log4j: most likely a dot was lost.
 * Later numbers are not looked at, because patch and build numbers do grow by hundreds.
 */
export function horizonOf(known: string[]): (version: string) => string | undefined {
  const highestMinor = new Map<number, number>();
  let highestMajor = 0;
  for (const version of known) {
    const [major, minor] = firstNumbers(version);
    if (Number.isNaN(major)) continue;
    highestMinor.set(major, Math.max(highestMinor.get(major) ?? 0, minor || 0));
    highestMajor = Math.max(highestMajor, major);
  }
  const isEnough = new Set(known).size >= MIN_KNOWN;

  return (version) => {
    const [major, minor] = firstNumbers(version);
    const isFar = isFarAbove(major, highestMajor) || isFarAbove(minor, highestMinor.get(major) ?? Infinity);
    if (!isEnough || !isFar) return undefined;
    const nearest = Math.min(major, highestMajor);
    return `This version is far beyond ${nearest}.${highestMinor.get(nearest)}, where the advisories end. Check it for a typing mistake.`;
  };
}
