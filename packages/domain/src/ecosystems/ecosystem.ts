import type { Purl } from '@assay/api';
import type { Scheme } from '../versions/scheme.ts';

/** How look-alike names are judged in one registry. */
export interface NameRules {
  /** Affixes that name the language. They say nothing about the package, so people add, drop and move them. */
  prefixes: string[];
  suffixes: string[];
  /** A suffix that people add to a name from habit, so that squatters register it too. */
  habitualSuffix?: string;
  /** Added to the log-odds that a name one edit away from a popular one imitates it. */
  editWeight: number;
  /** Added to the log-odds for a target whose rank is ten times better. */
  rankWeight: number;
}

/** Everything that differs between package registries. */
export interface Ecosystem {
  scheme: Scheme;
  /** Completes the sentence "Give ...", for a version that the scheme cannot read. */
  versionHint: string;
  /** OSV's name for the ecosystem, which is also its folder in OSV's bucket. */
  osvName: string;
  /** What else pipelines call it in their events, in lower case. */
  otherNames?: string[];
  /** CPE's `target_sw` for its packages. */
  cpeTarget: string;
  purl: {
    type: string;
    packageName(purl: Purl): string;
    /** The packages that the purl may mean, likeliest first, each with all its names. The first with records is taken. */
    readings?(purl: Purl): string[][];
    /** Whether an advisory with this bound under the first of those names speaks for the others too. */
    settlesName?: (bound: string) => boolean;
    /** The packages of which a name may be only a part. */
    parentsOf?: (name: string) => string[];
  };
  /** The one spelling under which a package is stored. `name` has no white space around it. */
  canonicalName(name: string): string;
  /** Whether a check that names no ecosystem looks here. Turning it on changes answers that clients already get. */
  answersBareNames: boolean;
  /** The form of a whole name. A name outside it is never cleared for having no advisory. */
  nameForm: { pattern: RegExp; example: string };
  /** The name that a generator makes up for this package when it cannot find the whole one. */
  guessedName?(name: string): string;
  /** Whether a range with no end is closed from what else is said of the flaw, and year versions are kept apart. */
  repairsRanges?: true;
  /** Whether a version is an empty release that the registry publishes in place of removed malware. */
  isPlaceholder?(version: string): boolean;
  /** Without them, no name is reported as a look-alike. */
  nameRules?: NameRules;
  /** One package, for the conformance test: its canonical name, other spellings, and versions in ascending order. */
  example: { name: string; spellings: string[]; purl: string; versions: [string, string, string] };
}
