import type { NameRules } from '../../ecosystems/ecosystem.ts';
import { COMPANION_WORDS, EDITION_WORDS, stemsOf } from './affixes.ts';
import { editOf } from './edits.ts';
import {
  ALSO_SEPARATORS,
  COMPOUND,
  GLUED_AFFIX,
  KNOWN_WORDS,
  NOT_ASCII,
  SAME_SCOPE,
  USUAL_LENGTH,
  weigh,
  weighCommonness,
  weighFame,
  weighSeries,
  weighSpelling,
  weighSurprise,
  type Technique,
} from './evidence.ts';
import type { Families } from './families.ts';
import type { Lexicon } from './lexicon.ts';
import { hasHomoglyph, shapeOf, wordsOf, type Spelling } from './spelling.ts';

/** Gives the log-odds that a name imitates a target, by the technique that explains it best, or -Infinity. */
export function resemblanceIn(rules: NameRules, lexicon: Lexicon, families: Families) {
  const score = (technique: Technique | null, rank: number, length = USUAL_LENGTH) =>
    technique ? weigh(technique, rank, length, rules.rankWeight) : -Infinity;

  function misspelt(name: Spelling, target: Spelling, rank: number): number {
    if (name.letters === target.letters || (name.scope !== '' && target.scope === '')) return -Infinity;
    const direct = editOf(name.plain, target.plain);
    const technique = direct ?? editOf(name.letters, target.letters);
    if (technique === null) return -Infinity;
    const typed = name.words.filter((word) => !target.words.includes(word));
    const meant = target.words.filter((word) => !name.words.includes(word));
    // Shared words hide how little is left: `django-s3` and `django-q2` have only a family in common.
    const length = Math.min(target.plain.length, 2 * meant.join('').length + 3);
    return (
      score(technique, rank, length) +
      rules.editWeight +
      (direct && !name.scope === !target.scope ? 0 : ALSO_SEPARATORS) +
      wordiness(typed, target) +
      weighSpelling(lexicon.spellingBits(typed) - lexicon.spellingBits(meant)) +
      weighSurprise(lexicon.surprise(name.words, target))
    );
  }

  function wordiness(typed: string[], target: Spelling): number {
    if (typed.every((word) => word.length > 2 && lexicon.has(word))) return KNOWN_WORDS;
    return typed.every((word) => lexicon.has(word) || lexicon.isCompound(word, target)) ? COMPOUND : 0;
  }

  function respelt(name: Spelling, target: Spelling, rank: number): number {
    const technique = respelling(name, target);
    // Where many unscoped names begin with the scope, as with `babel-`, one more is usually the project's own.
    const habit =
      technique === 'flattenedScope' ? weighCommonness(families.besideScope(target.scope || name.scope)) : 0;
    return score(technique, rank, Math.min(USUAL_LENGTH, target.plain.length)) + habit;
  }

  function affixed(name: Spelling, target: Spelling, rank: number): number {
    const technique = name.scope === target.scope ? affixing(rules, name, target) : null;
    if (technique === null) return -Infinity;
    const rarest = Math.min(...target.words.map((word) => lexicon.uses(word, target)));
    const isGlued = ({ words, letters }: Spelling) => words.length === 1 && stemsOf(rules, letters).length > 0;
    const glued = isGlued(name) || (technique === 'movedAffix' && isGlued(target));
    return score(technique, rank) + weighCommonness(rarest) + (glued ? GLUED_AFFIX : 0);
  }

  function rescoped(name: Spelling, target: Spelling, rank: number): number {
    // `@types/x` describes a real package `x`.
    if (name.bare !== target.bare || name.scope === 'types' || target.scope === 'types') return -Infinity;
    const [first = '', second] = wordsOf(name.bare);
    // Neither one word (`parser`) nor an add-on to a popular package (`react-tabs`) points to a scope in particular.
    if (name.scope !== '' || second === undefined || lexicon.isName(first)) return score('otherScope', rank);
    return score('droppedScope', rank) + weighSeries(families.inScope(target), families.inSeries(target, first));
  }

  return (name: Spelling, target: Spelling, rank: number): number => {
    if (name.plain === target.plain) return score(hasHomoglyph(name.name) ? 'homoglyph' : 'letterCase', rank);

    const best = Math.max(
      misspelt(name, target, rank),
      respelt(name, target, rank),
      affixed(name, target, rank),
      rescoped(name, target, rank),
    );
    if (best === -Infinity) return best;
    const sameScope = target.scope !== '' && name.name.startsWith(`@${target.scope}/`);
    return (
      best +
      weighFame(families.addOns(target), families.hasTypes(target)) +
      (sameScope ? SAME_SCOPE : 0) +
      (hasHomoglyph(name.name) ? NOT_ASCII : 0)
    );
  };
}

function respelling(name: Spelling, target: Spelling): Technique | null {
  if (name.letters === target.letters) {
    if (!name.scope !== !target.scope) return 'flattenedScope';
    return name.words.length < target.words.length ? 'droppedSeparator' : 'separators';
  }
  // With other word breaks, as in `vue3-charts` and `vue-echarts`, the two do not look alike.
  if (name.words.length === target.words.length && shapeOf(name.plain) === shapeOf(target.plain)) return 'lookAlike';
  if (name.words.length < 2 || name.letters.length !== target.letters.length) return null;
  // `a-to-b` and `b-to-a` are opposites, not imitations.
  if (name.words.includes('to') || (name.scope !== '' && target.scope === '')) return null;
  return name.words.toSorted().join() === target.words.toSorted().join() ? 'reordered' : null;
}

function affixing(rules: NameRules, name: Spelling, target: Spelling): Technique | null {
  if (name.letters === target.letters) return null;
  const stems = stemsOf(rules, name.letters);
  if (stems.includes(target.letters))
    return name.letters === target.letters + (rules.habitualSuffix ?? '') ? 'habitualSuffix' : 'languageAffix';
  const shared = stemsOf(rules, target.letters).find((stem) => stem === name.letters || stems.includes(stem));
  if (shared)
    return name.letters.replace(shared, '') === target.letters.replace(shared, '') ? 'movedAffix' : 'changedAffix';
  const [first = '', last = ''] = [name.words[0], name.words.at(-1)];
  const extra = name.letters === target.letters + last ? last : name.letters === first + target.letters ? first : '';
  if (extra === '') return null;
  if (extra === last && /^v?\d+$/.test(extra)) return 'version';
  if (EDITION_WORDS.has(extra)) return 'edition';
  return COMPANION_WORDS.has(extra) ? 'companion' : 'extraWord';
}
