export interface NameContext {
  /** Whether the registry has the name. Undefined without a feed of all names. */
  exists?: boolean;
  knownMalware?: boolean;
}

/**
 * The log-odds that a name is an imitation, by how it differs from its target, for a target of rank 1,000 with eight
 * letters. A difference scores low when honest packages often show it too.
 */
const TECHNIQUES = {
  homoglyph: 9,
  letterCase: 2.5,
  lookAlike: 2,

  swap: 3.7,
  omission: 2,
  truncation: 1.9,
  repeat: 2.3,
  movedLetter: 1.7,
  plural: 0.9,
  vowel: 1.4,
  bitFlip: 1.3,
  slip: 0.8,
  insertion: 0.75,
  initialSlip: 0.6,
  lostInitial: 0.4,
  substitution: -0.4,
  soundAlike: -0.8,
  extension: -1.8,
  twoEdits: -1.9,
  newInitial: -2,
  numbering: -2.8,

  droppedSeparator: 0.3,
  separators: -0.9,
  reordered: -0.9,
  habitualSuffix: 0.8,
  movedAffix: 1.4,
  languageAffix: -0.7,
  edition: -0.7,
  version: -0.9,
  changedAffix: -1.4,
  companion: -2.4,
  extraWord: -4.5,

  flattenedScope: 0.2,
  droppedScope: -1.2,
  otherScope: -3.8,

  blend: 1.2,
  droppedPluginPrefix: 0.8,
  droppedWords: -1.8,
  joined: -1.8,
};
export type Technique = keyof typeof TECHNIQUES;

export const USUAL_LENGTH = 8;
/** For names that are made up, not aimed at a target. `NameRules` has the weight for the others. */
const PER_TENFOLD_RANK = 1.3;
const PER_DOUBLED_LENGTH = 1.6;
/** Beyond this many letters, a near match is no less likely to be honest: long names come in families. */
const LONG_NAME = 12;
/** Among the very top names, rank no longer tells them apart. */
const TOP_RANKS = 20;
const CONTEXT = { exists: -1, missing: 2.5, malware: 4 };

/** Only a scope's owner can publish in it, so a near name there is usually a sibling. */
export const SAME_SCOPE = -4;
/** An edit that shows only once separators are ignored is one more difference. */
export const ALSO_SEPARATORS = -1.6;
/** The edit turns one word into another that popular names use: `react-list` and `react-lint`. */
export const KNOWN_WORDS = -1.6;
/** The edit leaves two such words run together: `devbug` and `debug`. */
export const COMPOUND = -0.7;
/** Honest names often have a language glued on, as `pyfaker` does. A copy keeps the name it borrows in plain sight. */
export const GLUED_AFFIX = -0.8;
/** No registry accepts such a name, so it is nobody's honest package. */
export const NOT_ASCII = 4;

const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

/** An edit that makes a word harder to say by this many bits looks like a slip, not like a chosen name. */
export const weighSpelling = (addedBits: number) => 0.055 * clamp(addedBits, -10, 15);

/** Short names and names of stock words land beside a popular one by chance. Others hardly do. */
export const weighSurprise = (bits: number) => 1.5 * Math.log2(clamp(bits, 1, 60) / 32);

/** Downloads also count packages that only other packages ask for. Squatters want the names that people type. */
export const weighFame = (addOns: number, hasTypes: boolean) =>
  0.65 * Math.log10(1 + Math.min(addOns, 30)) + (hasTypes ? 0.65 : 0);

/** A word that many popular names use is nobody's brand, so `color-js` need not mean `color`. */
export const weighCommonness = (uses: number) => -0.45 * Math.log10(1 + uses);

/** Without its scope, a name points to it only if it is one of a large publisher's series, as `arm-compute` is. */
export const weighSeries = (inScope: number, inSeries: number) =>
  Math.log10(clamp(inScope, 1, 100)) + 2 * Math.log10(clamp(inSeries, 1, 10));

/** `rank` counts from 0 and is absolute, so a short popularity list scores as the head of a long one would. */
export function weigh(technique: Technique, rank: number, letters: number, perTenfoldRank = PER_TENFOLD_RANK): number {
  const popularity = perTenfoldRank * Math.log10(1000 / (rank + TOP_RANKS));
  return (
    TECHNIQUES[technique] + popularity + PER_DOUBLED_LENGTH * Math.log2(Math.min(letters, LONG_NAME) / USUAL_LENGTH)
  );
}

export function contextWeight({ exists, knownMalware }: NameContext): number {
  // Registries remove malware, so whether it still exists adds nothing.
  if (knownMalware) return CONTEXT.malware;
  if (exists === undefined) return 0;
  return exists ? CONTEXT.exists : CONTEXT.missing;
}

/** Never 1: the name alone proves nothing. */
export const confidenceOf = (logOdds: number) => Math.min(0.99, Math.round(100 / (1 + Math.exp(-logOdds))) / 100);

/** Popular names that a name may stand for, likeliest first, and the log-odds that it does. */
export interface Match {
  ranks: number[];
  logOdds: number;
}
