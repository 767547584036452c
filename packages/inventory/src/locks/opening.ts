import { HEAD_CHARS, type Source } from '../source.ts';

const FIRST_STATEMENT = /^[ \t]*(?!#|\/\/)\S.*/m;

/** Knows a text format by its marker and its first line that is no comment. Prose that quotes a file has only the marker. */
export const opensWith =
  (opening: RegExp, marker: RegExp) =>
  ({ text, isJson }: Source): boolean => {
    const head = text.slice(0, HEAD_CHARS);
    return !isJson && marker.test(head) && opening.test(FIRST_STATEMENT.exec(head)?.[0].trim() ?? '');
  };
