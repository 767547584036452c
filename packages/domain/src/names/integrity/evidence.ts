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
  letterCase: 5,
  lookAlike: 2.5,
  separators: 0.9,
  swap: 4,
  repeat: 3.2,
  slip: 2.2,
  omission: 2.1,
  truncation: 2.3,
  insertion: 1.9,
  extension: 0.5,
  substitution: 1,
  edgeEdit: 0.2,
  numbering: -1,
  movedLetter: 2.2,
  twoEdits: -1,
  reordered: 0.3,
  movedAffix: 1.3,
  languageAffix: 0,
  habitualSuffix: 1.4,
  changedAffix: -0.8,
  commonAffix: -0.7,
  extraWord: -3.9,
  flattenedScope: 0.3,
  droppedScope: 1.4,
  otherScope: -3,
  blend: 1.2,
  droppedPluginPrefix: 0.8,
  droppedWords: -1.8,
  joined: -1.8,
};
export type Technique = keyof typeof TECHNIQUES;

export const USUAL_LENGTH = 8;
const PER_TENFOLD_RANK = 1.3;
const PER_DOUBLED_LENGTH = 2.2;
/** Beyond this many letters, a near match is no less likely to be honest: long names come in families. */
const LONG_NAME = 12;
/** Among the very top names, rank no longer tells them apart. */
const TOP_RANKS = 20;
const CONTEXT = { exists: -1, missing: 2.5, malware: 4 };

/** Only a scope's owner can publish in it, so a near name there is usually a sibling. */
export const SAME_SCOPE = -4;
/** An edit that shows only once separators are ignored is one more difference. */
export const ALSO_SEPARATORS = -2;
/** The edit turns one word into another that popular names use: `react-list` and `react-lint`. */
export const KNOWN_WORDS = -1.5;
/** No registry accepts such a name, so it is nobody's honest package. */
export const NOT_ASCII = 4;

const SPELLING = { unseen: 1.1, perTenfoldUse: -1 };

/** An edit that leaves letters which few words have side by side looks like a slip, not like a chosen name. */
export const weighSpelling = (familiarity: number) =>
  SPELLING.unseen + SPELLING.perTenfoldUse * Math.log10(1 + familiarity);

/** `rank` counts from 0 and is absolute, so a short popularity list scores as the head of a long one would. */
export function weigh(technique: Technique, rank: number, letters: number): number {
  const popularity = PER_TENFOLD_RANK * Math.log10(1000 / (rank + TOP_RANKS));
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
