/**
 * Every scheme turns a version into a key: a string that sorts as the version does. Comparing is then plain string
 * comparison, and the order is total by construction.
 */
export type Key = string;

export const LOWEST: Key = '';
export const HIGHEST: Key = '\uffff';

/** Digits of any length behind a length marker, which is '0' or above. */
export function numberKey(digits: string): Key {
  let start = 0;
  while (digits.charCodeAt(start) === 48) start++;
  return String.fromCharCode(48 + digits.length - start) + digits.slice(start);
}

/** Dotted numbers in which trailing zeros do not count. The '!' sorts below any further number. */
export function releaseKey(dotted: string): Key {
  const parts = dotted.split('.').map(numberKey);
  while (parts.at(-1) === '0') parts.pop();
  return `${parts.join('')}!`;
}

export const compareKeys = (a: Key, b: Key): number => (a < b ? -1 : a > b ? 1 : 0);
