// The words, comments and blocks of a go.mod file.
import { FileFault } from '../../fault.ts';
import { lastLine } from '../../syntax/lines.ts';

/** A line in a block has the verb of the block. */
export interface Statement {
  verb: string;
  words: string[];
  comment: string;
  line: number;
}

const PUNCTUATION = '()[]{},';
const WORD_END = /[\s()[\]{},]|\/\//g;

function endOfString(text: string, start: number, line: number): number {
  for (let at = start + 1; at < text.length; at += text[at] === '\\' ? 2 : 1) if (text[at] === '"') return at + 1;
  throw new FileFault('a quotation mark is not closed', line);
}

function endOfWord(text: string, start: number, line: number): number {
  if (text[start] === '"') return endOfString(text, start, line);
  if (PUNCTUATION.includes(text.charAt(start))) return start + 1;
  WORD_END.lastIndex = start;
  const end = WORD_END.exec(text)?.index ?? text.length;
  if (/["'`\p{Cc}]|\/\*/u.test(text.slice(start, end))) throw new FileFault('it has a character that Go refuses', line);
  return end;
}

function split(text: string, line: number): { tokens: string[]; comment: string } {
  const tokens: string[] = [];
  for (let at = 0; at < text.length;) {
    if (text.startsWith('//', at)) return { tokens, comment: text.slice(at + 2).trim() };
    if (/\s/.test(text.charAt(at))) at++;
    else tokens.push(text.slice(at, (at = endOfWord(text, at, line))));
  }
  return { tokens, comment: '' };
}

function unquoted(token: string, line: number): string {
  if (!token.startsWith('"')) return token;
  try {
    return JSON.parse(token) as string;
  } catch {
    throw new FileFault('a quoted string has an unknown escape', line);
  }
}

export function statementsOf(text: string, blockVerbs: Set<string>): Statement[] {
  const statements: Statement[] = [];
  let block: string | undefined;
  for (const [at, content] of text.split('\n').entries()) {
    const line = at + 1;
    const { tokens, comment } = split(content, line);
    const [first, second] = tokens;
    if (first === undefined) continue;
    const shape = tokens.length > 3 ? '' : tokens.slice(1).join('');

    if (block && first === ')' && second === undefined) block = undefined;
    else if (!block && blockVerbs.has(first) && (shape === '(' || shape === '()'))
      block = shape === '(' ? first : undefined;
    else if (tokens.includes('(') || tokens.includes(')')) throw new FileFault('a parenthesis is out of place', line);
    else {
      const words = tokens.slice(block ? 0 : 1).map((token) => unquoted(token, line));
      statements.push({ verb: block ?? first, words, comment, line });
    }
  }
  if (block) throw new FileFault(`it ends inside a ${block} block`, lastLine(text));
  return statements;
}
