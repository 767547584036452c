import type { VersionForm } from './form.ts';

/** Each year's series of builds, and the first build of its release and of each service pack. */
const YEARS: Record<string, [series: string, ...firstBuilds: number[]]> = {
  2000: ['8.0', 194, 384, 532, 760, 2039],
  2005: ['9.0', 1399, 2047, 3042, 4035, 5000],
  2008: ['10.0', 1600, 2531, 4000, 5500, 6000],
  '2008r2': ['10.50', 1600, 2500, 4000, 6000],
  2012: ['11.0', 2100, 3000, 5058, 6020, 7001],
  2014: ['12.0', 2000, 4100, 5000, 6024],
  2016: ['13.0', 1601, 4001, 5026, 6300],
  2017: ['14.0', 1000],
  2019: ['15.0', 2000],
  2022: ['16.0', 1000],
  2025: ['17.0', 1000],
};

const NAMED = /^(20\d\d)[-_ ]?(r2)?[-_ ]?(?:(rtm|-)|(?:sp|service pack )(\d))?$/;

/** The builds that a name such as `2014 SP3` stands for. A cumulative update's are not known. */
function buildsOf(name: string) {
  const [, year = '', r2 = '', rtm, pack] = NAMED.exec(name) ?? [];
  const [series, ...builds] = YEARS[year + r2] ?? [];
  const [first, next] = builds.slice(Number(pack ?? 0));
  if (series === undefined || first === undefined) return undefined;
  // Advisories start a range at the full build, such as 15.0.2000.5, and the name must fall inside it.
  const lowest = `${series}.${first}`;
  return {
    lowest,
    typical: `${lowest}.999`,
    highest: next && (rtm ?? pack) ? `${series}.${next - 1}.*` : `${series}.*`,
  };
}

/** Everything is compared as a build number. */
export const sqlServer: VersionForm = {
  printed: /\) - (\d+\.\d+\.\d+\.\d+)/,
  typed: (version) => buildsOf(version)?.typical ?? (/^\d\d?\.\d+\.\d/.test(version) ? version : null),
  respan(span) {
    const { exact, update, from, after, fixed, through, ...rest } = span;
    const builds = exact === undefined ? undefined : buildsOf(exact + (update ?? ''));
    if (builds) return { ...rest, from: builds.lowest, through: builds.highest };
    // NVD has `15.4460.4` for 15.0.4460.4.
    if (fixed !== undefined && /^\d\d\.\d{4}\.\d+$/.test(fixed)) return { ...span, fixed: fixed.replace('.', '.0.') };
    // Each year is a product of its own, so a range with no start does not reach back into the earlier ones.
    const series = /^\d+\.\d+/.exec(fixed ?? through ?? '')?.[0];
    return series && (from ?? after) === undefined ? { ...span, from: series } : span;
  },
  example: '15.0.4382.1 or 2014 SP3',
};
