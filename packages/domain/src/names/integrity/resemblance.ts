import type { Ecosystem } from '@assay/contracts';
import { COMMON_AFFIXES, stemsOf } from './affixes.ts';
import { editOf } from './edits.ts';
import { ALSO_SEPARATORS, SAME_SCOPE, weigh, type Technique } from './evidence.ts';
import { hasHomoglyph, shapeOf, wordsOf, type Spelling } from './spelling.ts';

/** The log-odds that `name` imitates `target`, by the technique that explains it best. -Infinity when none does. */
export function resemblance(ecosystem: Ecosystem, name: Spelling, target: Spelling, rank: number): number {
  const sameScope = name.scope !== '' && name.name.startsWith(`@${target.scope}/`);
  const length = target.letters.length;
  const score = (technique: Technique | null, letters = length) =>
    technique ? weigh(technique, rank, letters) : -Infinity;

  // No honest name differs from another only in this way, however short it is.
  if (name.plain === target.plain) return score(hasHomoglyph(name.name) ? 'homoglyph' : 'letterCase', 8);
  // Anyone can take a scope, and a short one is often a letter or two from another name.
  const addedScope = name.scope !== '' && target.scope === '';
  const best = Math.max(
    score(respelling(name, target)),
    score(editOf(name.plain, target.plain), editedLength(name, target)),
    score(editOf(name.letters, target.letters), editedLength(name, target)) + ALSO_SEPARATORS,
    addedScope ? -Infinity : score(affixing(ecosystem, name, target), Math.min(8, Math.max(6, length))),
    score(rescoping(name, target), target.bare.length),
  );
  return sameScope ? best + SAME_SCOPE : best;
}

/** Words that both names share hide how little is left: `django-s3` and `django-q2` have only a family in common. */
function editedLength(name: Spelling, target: Spelling): number {
  const changed = target.words.filter((word) => !name.words.includes(word)).join('').length;
  return changed === 0 ? target.letters.length : Math.min(target.letters.length, 2 * changed + 1);
}

function respelling(name: Spelling, target: Spelling): Technique | null {
  if (name.letters === target.letters) return !name.scope === !target.scope ? 'separators' : 'flattenedScope';
  if (shapeOf(name.letters) === shapeOf(target.letters)) return 'lookAlike';
  if (name.words.length < 2 || name.letters.length !== target.letters.length) return null;
  // `a-to-b` and `b-to-a` are opposites, not imitations.
  if (name.words.includes('to') || (name.scope !== '' && target.scope === '')) return null;
  return name.words.toSorted().join() === target.words.toSorted().join() ? 'reordered' : null;
}

function affixing(ecosystem: Ecosystem, name: Spelling, target: Spelling): Technique | null {
  const stems = stemsOf(ecosystem, name.letters);
  if (stems.includes(target.letters)) return 'languageAffix';
  if (stemsOf(ecosystem, target.letters).some((stem) => stem === name.letters || stems.includes(stem)))
    return 'changedAffix';
  const [first = '', last = ''] = [name.words[0], name.words.at(-1)];
  const extra = name.letters === target.letters + last ? last : name.letters === first + target.letters ? first : '';
  if (extra === '') return null;
  return COMMON_AFFIXES.has(extra) ? 'commonAffix' : 'extraWord';
}

function rescoping(name: Spelling, target: Spelling): Technique | null {
  // `@types/x` describes a real package `x`.
  if (name.bare !== target.bare || name.scope === 'types' || target.scope === 'types') return null;
  if (name.scope !== '') return 'otherScope';
  // One word, such as `core` or `parser`, points to no scope in particular.
  return wordsOf(name.bare).length > 1 ? 'droppedScope' : 'otherScope';
}
