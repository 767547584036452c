// The syntax of a classic yarn.lock. It is not YAML, and Yarn's own parser keeps no lines.
import { FileFault } from '../../fault.ts';

export interface Section {
  line: number;
  /** The words before its colon. */
  keys: string[];
  values: Map<string, string>;
  sections: Section[];
}

/** The words of a line, without their quotes, and whether it ends in a colon. */
function wordsOf(text: string, line: number): { words: string[]; opens: boolean } {
  const words: string[] = [];
  let opens = false;
  const [gap, bare] = [/[\s,:]*/y, /[^\s,"]+/y];
  for (let at = 0; at < text.length && text[at] !== '#'; at = gap.lastIndex) {
    let end = at + 1;
    if (text[at] === '"') {
      while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
      if (end++ >= text.length) throw new FileFault('a quote is not closed', line);
      words.push(text.slice(at + 1, end - 1).replace(/\\(.)/g, '$1'));
    } else {
      bare.lastIndex = at;
      end = bare.test(text) ? bare.lastIndex : end;
      if (text[end - 1] === ':' && end - 1 > at) end--;
      words.push(text.slice(at, end));
    }
    gap.lastIndex = end;
    opens = gap.exec(text)?.[0].includes(':') ?? false;
  }
  return { words, opens };
}

export function parseClassic(text: string): Section[] {
  const top: Section = { line: 1, keys: [], values: new Map(), sections: [] };
  const open: { section: Section; indent: number }[] = [];

  for (const [at, written] of text.split('\n').entries()) {
    const [line, content] = [at + 1, written.trimStart()];
    const indent = written.length - content.length;
    const { words, opens } = wordsOf(content, line);
    if (words.length === 0) continue;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const outer = open.at(-1)?.section ?? top;
    const [key = '', ...values] = words;

    if (opens && open.length < 2 && (outer === top || values.length === 0)) {
      const section = { line, keys: words, values: new Map(), sections: [] };
      outer.sections.push(section);
      open.push({ section, indent });
    } else if (opens || outer === top || (values.length !== 1 && !(key === 'integrity' && values.length > 1)))
      throw new FileFault('it is not a line of a yarn.lock', line);
    // This is how the fields of a block whose heading is lost show.
    else if (outer.values.has(key)) throw new FileFault('a field is repeated', line);
    else outer.values.set(key, values.join(' '));
  }
  return top.sections;
}
