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
  lookAlike: 3.5,
  separators: 2.5,
  swap: 4,
  repeat: 3.2,
  slip: 2.2,
  omission: 2.2,
  insertion: 1.6,
  substitution: 1.4,
  edgeEdit: 0.7,
  numbering: -0.3,
  movedLetter: 0.7,
  twoEdits: -1.5,
  reordered: 1.2,
  languageAffix: 1.2,
  changedAffix: -0.6,
  commonAffix: -0.4,
  extraWord: -3.4,
  flattenedScope: 1.2,
  droppedScope: 0.9,
  otherScope: -3,
  blend: 1.5,
  droppedPluginPrefix: 0.8,
  droppedWords: -1.8,
  joined: -1.8,
};
export type Technique = keyof typeof TECHNIQUES;

const PER_TENFOLD_RANK = 1;
const PER_DOUBLED_LENGTH = 2.2;
/** Beyond this many letters, a near match is no less likely to be honest: long names come in families. */
const LONG_NAME = 11;
/** Among the very top names, rank no longer tells them apart. */
const TOP_RANKS = 20;
const CONTEXT = { exists: -1, missing: 2.5, malware: 4 };

/** Only a scope's owner can publish in it, so a near name there is a sibling unless it does not exist. */
export const SAME_SCOPE = -4;
/** An edit that shows only once separators are ignored is one more difference. */
export const ALSO_SEPARATORS = -1.2;

/** `rank` counts from 0 and is absolute, so a short popularity list scores as the head of a long one would. */
export function weigh(technique: Technique, rank: number, letters: number): number {
  const popularity = PER_TENFOLD_RANK * Math.log10(1000 / (rank + TOP_RANKS));
  return TECHNIQUES[technique] + popularity + PER_DOUBLED_LENGTH * Math.log2(Math.min(letters, LONG_NAME) / 8);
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
