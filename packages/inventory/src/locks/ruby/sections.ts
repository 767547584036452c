// The sections of a Gemfile.lock file.
import { FileFault } from '../../fault.ts';
import { lastLine } from '../../syntax/lines.ts';

export interface Mention {
  name: string;
  line: number;
}

export interface Spec extends Mention {
  /** Without the platform. */
  version: string;
  section: string;
  remote?: string;
  needs: Mention[];
}

export interface Sections {
  specs: Spec[];
  dependencies: (Mention & { hasOwnSource: boolean })[];
  checksums: Mention[];
}

interface Section {
  title: string;
  line: number;
  rows: { indent: number; text: string; line: number }[];
}

const SOURCES = new Set(['GEM', 'GIT', 'PATH', 'PLUGIN SOURCE']);
const ONE_ROW = new Set(['RUBY VERSION', 'BUNDLED WITH']);
const OTHERS = new Set(['PLATFORMS', 'DEPENDENCIES', 'CHECKSUMS']);

const SPEC = /^([\w.-]+) \((\d[\w.]*)(?:-[\w.-]+)?\)$/;
const DEPENDENCY = /^([\w.-]+)(?: \([^()]*\))?!?$/;
const CHECKSUM = /^([\w.-]+) \([^()]*\)/;

const stray = (line: number) => new FileFault('it has a line that Bundler does not write', line);

function split(text: string): Section[] {
  const sections: Section[] = [];
  let isPastGems = false;
  for (const [at, content] of text.split('\n').entries()) {
    const [indent, row, line] = [content.search(/\S/), content.trim(), at + 1];
    if (row === '' || row.startsWith('#')) continue;
    if (indent > 0) {
      const section = sections.at(-1);
      if (!section) throw stray(line);
      section.rows.push({ indent, text: row, line });
      continue;
    }
    // Bundler skips the sections of its later versions. Among the gems, that would hide some.
    const isKnown = SOURCES.has(row) || ONE_ROW.has(row) || OTHERS.has(row);
    if (!isKnown && !(isPastGems && /^[A-Z][A-Z ]*$/.test(row))) throw stray(line);
    isPastGems ||= row === 'DEPENDENCIES';
    sections.push({ title: row, line, rows: [] });
  }
  return sections;
}

function mentionOf({ text, line }: Section['rows'][number], pattern: RegExp): Mention {
  const name = pattern.exec(text)?.[1];
  if (!name) throw stray(line);
  return { name, line };
}

function specsOf({ title, line, rows }: Section): Spec[] {
  const start = rows.findIndex(({ text }) => text === 'specs:');
  if (start < 0) throw new FileFault(`its ${title} section has no "specs:"`, line);
  const options = rows.slice(0, start);
  for (const option of options) if (!/^\w+:(?: |$)/.test(option.text)) throw stray(option.line);
  const remote = options.find(({ text }) => text.startsWith('remote: '))?.text.slice('remote: '.length);
  if (!remote && title !== 'GEM') throw new FileFault(`its ${title} section has no "remote:"`, line);

  const specs: Spec[] = [];
  const specIndent = 2 * (rows[start]?.indent ?? 0);
  for (const row of rows.slice(start + 1)) {
    const [, name, version] = SPEC.exec(row.text) ?? [];
    const spec = specs.at(-1);
    if (name && version && row.indent === specIndent)
      specs.push({ name, version, line: row.line, section: title, remote, needs: [] });
    else if (spec && !name && row.indent > specIndent) spec.needs.push(mentionOf(row, DEPENDENCY));
    else throw stray(row.line);
  }
  return specs;
}

export function sectionsOf(text: string): Sections {
  const sections = split(text);
  for (const title of ['PLATFORMS', 'DEPENDENCIES'])
    if (!sections.some((section) => section.title === title))
      throw new FileFault(`it has no ${title} section, so it may be cut short`, lastLine(text));
  for (const { title, line, rows } of sections)
    if (ONE_ROW.has(title) && rows.length !== 1) throw new FileFault(`its ${title} section must have one line`, line);

  const rowsOf = (title: string) => sections.flatMap((section) => (section.title === title ? section.rows : []));
  for (const { text, line } of rowsOf('PLATFORMS')) if (/\s/.test(text)) throw stray(line);
  return {
    specs: sections.filter(({ title }) => SOURCES.has(title)).flatMap(specsOf),
    dependencies: rowsOf('DEPENDENCIES').map((row) => {
      if (SPEC.test(row.text)) throw stray(row.line);
      return { ...mentionOf(row, DEPENDENCY), hasOwnSource: row.text.endsWith('!') };
    }),
    checksums: rowsOf('CHECKSUMS').map((row) => mentionOf(row, CHECKSUM)),
  };
}
