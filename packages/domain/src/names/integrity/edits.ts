import type { Technique } from './evidence.ts';
import { areSpeltClosely, soundOf } from './sound.ts';

const KEY_ROWS = ['1234567890-', 'qwertyuiop', 'asdfghjkl', 'zxcvbnm'];
/** Each row of a QWERTY keyboard starts half a key to the right of the one above. */
const KEYS = new Map(
  KEY_ROWS.flatMap((keys, row) => [...keys].map((key, column) => [key, { row, x: column + row / 2 }] as const)),
);

function areNeighbours(one: string, other: string): boolean {
  const [a, b] = [KEYS.get(one), KEYS.get(other)];
  return a !== undefined && b !== undefined && Math.abs(a.row - b.row) <= 1 && Math.abs(a.x - b.x) <= 1;
}
const isDigit = (character: string) => character >= '0' && character <= '9';
const isLetter = (character = '') => character >= 'a' && character <= 'z';
const squeezed = (text: string) => text.replace(/(.)\1+/g, '$1');
const areVowels = (one: string, other: string) => 'aeiouy'.includes(one) && 'aeiouy'.includes(other);

/** Bitsquatters register every name that one flipped bit of memory would ask for. */
function differInOneBit(one: string, other: string): boolean {
  const bits = one.charCodeAt(0) ^ other.charCodeAt(0);
  return (bits & (bits - 1)) === 0;
}

/** How `name` came from `target` by misspelling it. Null when it did not. */
export function editOf(name: string, target: string): Technique | null {
  const edit = nearEditOf(name, target);
  if (edit !== null && edit !== 'twoEdits') return edit;
  if (name === target || !areSpeltClosely(name, target) || soundOf(name) !== soundOf(target)) return edit;
  return squeezed(name) === squeezed(target) ? 'repeat' : 'soundAlike';
}

/** One edit, or two that leave the length alone. */
function nearEditOf(name: string, target: string): Technique | null {
  if (Math.abs(name.length - target.length) > 1 || name === target) return null;
  let start = 0;
  while (name[start] === target[start]) start++;
  let [nameEnd, targetEnd] = [name.length, target.length];
  while (nameEnd > start && targetEnd > start && name[nameEnd - 1] === target[targetEnd - 1]) {
    nameEnd--;
    targetEnd--;
  }
  const typed = name.slice(start, nameEnd);
  const meant = target.slice(start, targetEnd);
  const endsWord = !isLetter(name[nameEnd]);

  if (typed.length + meant.length === 1) {
    const letter = typed + meant;
    if (letter === name[start - 1]) return 'repeat';
    if (isDigit(letter) && endsWord) return 'numbering';
    // A different first letter is how honest names are coined: `preact`, `gevent`, `xlodash`.
    if (start === 0) return typed ? 'newInitial' : 'lostInitial';
    if (letter === 's' && endsWord) return 'plural';
    if (nameEnd === name.length) return typed ? 'extension' : 'truncation';
    return typed ? 'insertion' : 'omission';
  }
  if (typed.length !== meant.length) return null;
  if (typed.length === 1)
    return isDigit(typed) && isDigit(meant) && endsWord ? 'numbering' : replacementOf(typed, meant, start === 0);
  if (typed === meant.slice(1) + meant[0] || meant === typed.slice(1) + typed[0])
    return typed.length === 2 ? 'swap' : 'movedLetter';
  if (typed.length === 3 && typed === [...meant].reverse().join('')) return 'movedLetter';
  return typed.slice(1) === meant.slice(0, -1) || typed.slice(0, -1) === meant.slice(1) ? 'twoEdits' : null;
}

function replacementOf(typed: string, meant: string, isInitial: boolean): Technique {
  if (isInitial) return areNeighbours(typed, meant) || differInOneBit(typed, meant) ? 'initialSlip' : 'newInitial';
  if (areVowels(typed, meant)) return 'vowel';
  if (differInOneBit(typed, meant)) return 'bitFlip';
  return areNeighbours(typed, meant) ? 'slip' : 'substitution';
}
