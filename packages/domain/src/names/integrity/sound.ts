import { isSeparator } from './spelling.ts';

/** Letters that can stand for one sound, by the one that speaks for them. */
const SAME_SOUND = { a: 'eiouy', c: 'kq', s: 'z' };
const SOUNDS = Uint8Array.from({ length: 128 }, (_, code) => code);
for (const [sound, letters] of Object.entries(SAME_SOUND))
  for (const letter of letters) SOUNDS[letter.charCodeAt(0)] = sound.charCodeAt(0);
const [P, H, F] = [...'phf'].map((letter) => letter.charCodeAt(0)) as [number, number, number];

/** A hash that is the same for names that differ only in vowels, doubled letters and letters that sound alike. */
export function soundOf(plain: string): number {
  let hash = 0;
  let last = 0;
  for (let at = 0; at < plain.length; at++) {
    const code = plain.charCodeAt(at);
    if (isSeparator(code)) continue;
    let sound = SOUNDS[code] ?? code;
    if (code === P && plain.charCodeAt(at + 1) === H) [sound, at] = [F, at + 1];
    if (sound !== last) hash = (Math.imul(hash, 0x01000193) + sound) | 0;
    last = sound;
  }
  return hash;
}

/** Shorter names share a sound by chance. */
const MIN_LETTERS = 6;
const MAX_GROWTH = 2;

/** Whether two names with one sound are also spelt closely enough to be taken for each other. */
export const areSpeltClosely = (name: string, target: string) =>
  target.length >= MIN_LETTERS && name[0] === target[0] && Math.abs(name.length - target.length) <= MAX_GROWTH;
