// Splits a requirements file into lines as pip does: continued lines are joined first, and comments go after that.

export interface Line {
  content: string;
  /** The number of its first line. */
  line: number;
  /** The comment at its end, and the indented ones below it. */
  comments: string[];
  /** The file ends where the line should go on. */
  isCut?: boolean;
}

const COMMENT = /(?:^|\s)#/;
// eslint-disable-next-line no-control-regex -- Python ends a line at these too.
const OTHER_LINE_END = /[\v\f\x1c-\x1e\x85\u2028\u2029]/;

function lineOf(joined: string, line: number): Line {
  const at = joined.search(COMMENT);
  if (at < 0) return { content: joined.trim(), line, comments: [] };
  return { content: joined.slice(0, at).trim(), line, comments: [joined.slice(joined.indexOf('#', at) + 1).trim()] };
}

export function logicalLines(text: string): Line[] {
  const lines: Line[] = [];
  let [held, start] = ['', 0];
  for (const [at, whole] of text.trimEnd().split('\n').entries())
    for (const physical of whole.split(OTHER_LINE_END)) {
      const isComment = physical.trimStart().startsWith('#');
      const kept = COMMENT.test(physical) ? physical : physical.trimEnd();
      start ||= at + 1;
      if (!isComment && kept.endsWith('\\')) {
        held += kept.slice(0, -1);
        continue;
      }
      const line = lineOf(held + (isComment ? ' ' : '') + kept, start);
      if (line.content) lines.push(line);
      else if (/^\s/.test(physical)) lines.at(-1)?.comments.push(...line.comments);
      [held, start] = ['', 0];
    }
  const last = lineOf(held, start);
  return last.content ? [...lines, { ...last, isCut: true }] : lines;
}
