import type { NameRules } from '../../ecosystems/ecosystem.ts';
import { COMMON_AFFIXES, stemsOf } from './affixes.ts';
import { editOf } from './edits.ts';
import {
  ALSO_SEPARATORS,
  KNOWN_WORDS,
  NOT_ASCII,
  SAME_SCOPE,
  USUAL_LENGTH,
  weigh,
  weighSpelling,
  type Technique,
} from './evidence.ts';
import type { Lexicon } from './lexicon.ts';
import { hasHomoglyph, shapeOf, type Spelling } from './spelling.ts';

/** Gives the log-odds that a name imitates a target, by the technique that explains it best, or -Infinity. */
export function resemblanceIn(rules: NameRules, lexicon: Lexicon) {
  function misspelling(name: Spelling, target: Spelling, rank: number): number {
    const direct = editOf(name.plain, target.plain);
    const technique = direct ?? editOf(name.letters, target.letters);
    if (technique === null || name.letters === target.letters || !name.scope !== !target.scope) return -Infinity;
    const typed = name.words.filter((word) => !target.words.includes(word));
    const meant = target.words.filter((word) => !name.words.includes(word));
    // Shared words hide how little is left: `django-s3` and `django-q2` have only a family in common.
    const length = Math.min(target.plain.length, 2 * meant.join('').length + 2);
    return (
      weigh(technique, rank, length) +
      rules.editWeight +
      (direct ? 0 : ALSO_SEPARATORS) +
      (typed.every((word) => word.length > 2 && lexicon.has(word)) ? KNOWN_WORDS : 0) +
      weighSpelling(lexicon.familiarity(typed, meant))
    );
  }

  return (name: Spelling, target: Spelling, rank: number): number => {
    const score = (technique: Technique | null, length = USUAL_LENGTH) =>
      technique ? weigh(technique, rank, length) : -Infinity;
    if (name.plain === target.plain) return score(hasHomoglyph(name.name) ? 'homoglyph' : 'letterCase');

    const best = Math.max(
      misspelling(name, target, rank),
      score(respelling(name, target), Math.min(USUAL_LENGTH, target.plain.length)),
      score(name.scope === target.scope ? affixing(rules, name, target) : null),
      score(rescoping(name, target, lexicon)),
    );
    const sameScope = target.scope !== '' && name.name.startsWith(`@${target.scope}/`);
    return best + (sameScope ? SAME_SCOPE : 0) + (hasHomoglyph(name.name) ? NOT_ASCII : 0);
  };
}

function respelling(name: Spelling, target: Spelling): Technique | null {
  if (name.letters === target.letters) return !name.scope === !target.scope ? 'separators' : 'flattenedScope';
  if (shapeOf(name.letters) === shapeOf(target.letters)) return 'lookAlike';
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
  return COMMON_AFFIXES.has(extra) ? 'commonAffix' : 'extraWord';
}

function rescoping(name: Spelling, target: Spelling, lexicon: Lexicon): Technique | null {
  // `@types/x` describes a real package `x`.
  if (name.bare !== target.bare || name.scope === 'types' || target.scope === 'types') return null;
  if (name.scope !== '') return 'otherScope';
  // Neither one word (`parser`) nor an add-on to a popular package (`react-tabs`) points to a scope in particular.
  return name.words.length > 1 && !lexicon.isName(name.words[0]!) ? 'droppedScope' : 'otherScope';
}
