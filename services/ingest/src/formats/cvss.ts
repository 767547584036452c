import type { Cvss } from '@assay/contracts';
import calculator from 'ae-cvss-calculator';

const scored = new Map<string, Cvss | undefined>();

function score(vector: string): Cvss | undefined {
  if (!/(^|\/)AV:[NALP]\//.test(vector)) return undefined;
  const version = (/^CVSS:(3\.1|3\.0|4\.0)\//.exec(vector)?.[1] ?? '2.0') as Cvss['version'];
  const parsed = calculator.fromVector(vector) as
    { calculateScores(): { base?: number; baseMetricsOnly?: number } } | undefined;
  const scores = parsed?.calculateScores();
  const base = scores?.baseMetricsOnly ?? scores?.base;
  return { version, vector, score: base !== undefined && Number.isFinite(base) ? base : null, primary: false };
}

/** OSV gives vectors without scores. Undefined when the text is no CVSS vector. */
export function scoreVector(vector: string): Cvss | undefined {
  if (!scored.has(vector)) scored.set(vector, score(vector));
  return scored.get(vector);
}
