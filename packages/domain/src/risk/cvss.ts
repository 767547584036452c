import type { Cvss } from '@assay/contracts';

const PREFERENCE = ['3.1', '3.0', '4.0', '2.0'];
const rank = ({ version, primary }: Cvss) => PREFERENCE.indexOf(version) * 2 + (primary ? 0 : 1);

/** CVSS 3.1, else 3.0, 4.0, 2; a primary score before a secondary one; then the first given. */
export function bestCvss(candidates: (Cvss | undefined)[]): Cvss | undefined {
  let best: Cvss | undefined;
  for (const cvss of candidates) if (cvss && (!best || rank(cvss) < rank(best))) best = cvss;
  return best;
}

export interface Vector {
  network: boolean;
  needsPrivileges: boolean;
  /** High impact on confidentiality, integrity and availability alike. */
  totalImpact: boolean;
}

export function readVector({ vector, version }: Cvss): Vector {
  const has = (metric: string) => `/${vector}/`.includes(`/${metric}/`);
  const impacts = { '2.0': 'C:C I:C A:C', '3.0': 'C:H I:H A:H', '3.1': 'C:H I:H A:H', '4.0': 'VC:H VI:H VA:H' };
  return {
    network: has('AV:N'),
    needsPrivileges: !has(version === '2.0' ? 'Au:N' : 'PR:N'),
    totalImpact: impacts[version].split(' ').every(has),
  };
}
