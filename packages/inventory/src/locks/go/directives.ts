// What the statements of a go.mod file say.
import { FileFault } from '../../fault.ts';
import { statementsOf, type Statement } from './statements.ts';
import { isExact } from './versions.ts';

export interface Module {
  name: string;
  version: string;
  line: number;
  direct: boolean;
  file?: string;
}

/** It has no version when it is a folder. */
interface Replacement {
  name: string;
  version?: string;
  line: number;
}

export interface Directives {
  module: string;
  go?: { value: string; line: number };
  toolchain?: { value: string; line: number };
  required: Module[];
  /** By `keyOf`. */
  excluded: Set<string>;
  /** By `keyOf`, with no version for one that replaces every version. */
  replacements: Map<string, Replacement>;
}

export const keyOf = (name: string, version = '') => `${name} ${version}`;

const FOLDER = /^(?:\.\.?(?:[/\\]|$)|[/\\]|[A-Za-z]:)/;
const PATH = /^[\w.~+/-]+$/;

/** Go can resolve a branch or a commit only on a host. */
const isModule = ([name = '', version = '', ...rest]: string[]) =>
  rest.length === 0 && PATH.test(name) && (isExact(version) || (/^[\w<>]/.test(version) && name.includes('.')));

const isOne = (pattern: RegExp) => (words: string[]) => words.length === 1 && pattern.test(words[0] ?? '');

function sidesOf(words: string[]): [string[], string[]] {
  const arrow = words.indexOf('=>');
  return arrow < 0 ? [[], []] : [words.slice(0, arrow), words.slice(arrow + 1)];
}

function isReplacement(words: string[]): boolean {
  const [from, to] = sidesOf(words);
  const isTarget = FOLDER.test(to[0] ?? '') ? to.length === 1 : isModule(to);
  return isTarget && (isOne(/./)(from) || isModule(from));
}

const FORMS = new Map<string, { fits: (words: string[]) => boolean; example: string }>([
  ['module', { fits: isOne(/./), example: 'PATH' }],
  ['go', { fits: isOne(/^[1-9]\d*\.\d+(?:\.\d+)?(?:[a-z]+\d+)?$/), example: '1.23.0' }],
  ['toolchain', { fits: isOne(/^default$|^go1(?:$|\.)/), example: 'go1.23.0' }],
  ['require', { fits: isModule, example: 'PATH v1.2.3' }],
  ['exclude', { fits: isModule, example: 'PATH v1.2.3' }],
  ['replace', { fits: isReplacement, example: 'PATH => OTHER v1.2.3' }],
  ['retract', { fits: (words) => /^(?:v\S+|\[ v\S+ , v\S+ \])$/.test(words.join(' ')), example: 'v1.2.3' }],
  ['godebug', { fits: isOne(/=/), example: 'KEY=VALUE' }],
  ['tool', { fits: isOne(/./), example: 'PATH' }],
  ['ignore', { fits: isOne(/./), example: 'PATH' }],
]);
const BLOCK_VERBS = new Set([...FORMS.keys()].filter((verb) => verb !== 'go' && verb !== 'toolchain'));

function requireForm({ verb, words, line }: Statement): void {
  const form = FORMS.get(verb);
  if (!form) throw new FileFault('it has a line that is no directive of go.mod', line);
  if (!form.fits(words)) throw new FileFault(`a line is not like "${verb} ${form.example}"`, line);
}

function onlyOne([first, second]: Statement[]): { value: string; line: number } | undefined {
  if (second) throw new FileFault(`it has a second ${second.verb} line`, second.line);
  return first && { value: first.words[0] ?? '', line: first.line };
}

function replacementsOf(statements: Statement[]): Directives['replacements'] {
  const replacements: Directives['replacements'] = new Map();
  for (const { words, line } of statements) {
    const [[from = '', fromVersion], [name = '', version]] = sidesOf(words);
    const key = keyOf(from, fromVersion);
    const earlier = replacements.get(key);
    if (earlier && (earlier.name !== name || earlier.version !== version))
      throw new FileFault(`a replacement conflicts with the one on line ${earlier.line}`, line);
    replacements.set(key, { name, version, line });
  }
  return replacements;
}

export function directivesOf(text: string): Directives {
  const statements = statementsOf(text, BLOCK_VERBS);
  statements.forEach(requireForm);
  const all = (verb: string) => statements.filter((statement) => statement.verb === verb);
  const module = onlyOne(all('module'));
  if (!module) throw new FileFault('it has no module line', 1);
  return {
    module: module.value,
    go: onlyOne(all('go')),
    toolchain: onlyOne(all('toolchain')),
    required: all('require').map(({ words: [name = '', version = ''], comment, line }) => ({
      name,
      version,
      line,
      direct: !/^indirect(?:$|;\s)/.test(comment),
    })),
    excluded: new Set(all('exclude').map(({ words: [name = '', version] }) => keyOf(name, version))),
    replacements: replacementsOf(all('replace')),
  };
}
