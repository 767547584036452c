/** Starts with a year: `2013`, `2014.1.3`, `2023-10-10` or `20240410`. */
const YEAR = /^v?(199\d|20[0-4]\d)(?:[01]\d[0-3]\d)?(?!\d)/;

export const isYear = (version: string) => YEAR.test(version);

/** The versions that one flaw's ranges name, and the year of its id, if that has one. */
export interface NamedVersions {
  year: number | undefined;
  versions: string[];
}

/**
 * Whether a project went from years to small numbers, as OpenStack did from 2015.1 to 12.0. Its order is then not the
 * order of the numbers. The sign is that flaws from after its last year name small numbers.
 */
export function hasLeftYears(flaws: NamedVersions[]): boolean {
  let [lastYear, lastSmall] = [0, 0];
  for (const { year = 0, versions } of flaws) {
    for (const version of versions) {
      const named = YEAR.exec(version)?.[1];
      if (named) lastYear = Math.max(lastYear, Number(named));
      else if (/^v?\d{1,3}(?!\d)/.test(version)) lastSmall = Math.max(lastSmall, year);
    }
  }
  return lastYear > 0 && lastSmall > lastYear;
}
