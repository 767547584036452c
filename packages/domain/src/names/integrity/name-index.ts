import type { EcosystemId, Typosquat } from '@assay/api';
import { ECOSYSTEMS } from '../../ecosystems/index.ts';
import { confidenceOf, contextWeight, type Match, type NameContext } from './evidence.ts';
import { Families } from './families.ts';
import { Fingerprint, MAX_LETTERS } from './fingerprint.ts';
import { inventionFinder } from './invented.ts';
import { Lexicon } from './lexicon.ts';
import { plainOf } from './spelling.ts';
import { typosquatFinder } from './typosquats.ts';

export interface NameIndex {
  /** Null unless the name is more likely than not to stand for a popular one. */
  inspect(name: string, context?: NameContext): Typosquat | null;
}

/** `popularNames` are canonical, most popular first. */
export function buildNameIndex(ecosystem: EcosystemId, popularNames: readonly string[]): NameIndex {
  const rules = ECOSYSTEMS[ecosystem].nameRules;
  if (!rules) return { inspect: () => null };
  const isPopular = new Set(popularNames);
  const popular = [...isPopular];
  const lexicon = new Lexicon(isPopular);
  const findTyposquat = typosquatFinder(rules, popular, lexicon, new Families(isPopular));
  const findInvention = inventionFinder(rules, popular, lexicon);
  const print = new Fingerprint();

  function report(kind: Typosquat['kind'], match: Match, weight: number): Typosquat | null {
    if (match.logOdds + weight < 0) return null;
    const names = match.ranks.map((rank) => popular[rank]!);
    return {
      detected: true,
      kind,
      resembles: names[0]!,
      likely_intended: kind === 'hallucination' ? names : [],
      confidence: confidenceOf(match.logOdds + weight),
      ecosystem,
    };
  }

  return {
    inspect(name, context = {}) {
      if (isPopular.has(name)) return null;
      const plain = plainOf(name);
      print.read(plain);
      if (print.length === 0 || print.length === MAX_LETTERS) return null;

      const weight = contextWeight(context);
      const typosquat = findTyposquat(name, plain, print, weight > 0);
      const invention = context.exists && !context.knownMalware ? null : findInvention(plain, print, weight > 0);
      if (invention && invention.logOdds > (typosquat?.logOdds ?? -Infinity)) {
        // Malware published under a made-up name is squatting on it.
        return report(context.exists ? 'typosquat' : 'hallucination', invention, weight);
      }
      return typosquat && report('typosquat', typosquat, weight);
    },
  };
}
