import { decodePercents } from '@assay/api';
import { compareVersions, isVersion, type Named } from '../package.ts';

/** Whether a version is in a range such as `vers:npm/>=1.0.0|<1.2.0|1.5.0`. One that cannot be compared is not. */
export function isInRange(named: Named, range: string): boolean {
  const text = range.replace(/\s/g, '').replace(/^vers:[^/]*\//i, '');
  if (text === '*') return true;
  const constraints = text.split('|').map((constraint) => {
    const [, sign = '=', bound = ''] = /^([<>]=?|!=|=)?(.*)$/.exec(constraint) ?? [];
    return { sign, bound: decodePercents(bound) };
  });
  const equal = constraints.find(({ bound }) => isVersion(named, bound));
  if (equal) return equal.sign.endsWith('=') && equal.sign !== '!=';

  // Products and distributions have no order here, and PyPI's takes most plain versions.
  const compare = (a: string, b: string) => compareVersions(named.ecosystem ?? 'pypi', a, b) ?? NaN;
  const bounds = constraints.filter(({ sign }) => /[<>]/.test(sign)).sort((a, b) => compare(a.bound, b.bound));
  if (bounds.some(({ bound }) => Number.isNaN(compare(named.version, bound)))) return false;
  const above = bounds.find(({ bound }) => compare(named.version, bound) < 0);
  return above ? above.sign.startsWith('<') : (bounds.at(-1)?.sign.startsWith('>') ?? false);
}
