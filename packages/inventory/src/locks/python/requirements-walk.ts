// Gathers the lines of a requirements file and of the files that it includes.
import { posix } from 'node:path';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { MAX_FILE_BYTES, MAX_PACKAGES, pastLimit, requireBoundedText, tooLarge } from '../../syntax/limits.ts';
import type { Entry } from '../format.ts';
import { logicalLines } from './pip-lines.ts';
import { parseStatement } from './pip-statement.ts';
import { BY_VARIABLE, VARIABLE } from './requirement.ts';
import { REQUIREMENTS_NAME, saysDevelopment } from './requirements-names.ts';

export interface Listed {
  entry: Entry;
  comments: string[];
  isConstraint: boolean;
}

const MAX_INCLUDE_DEPTH = 50;
const MAX_INCLUDES = 1000;

/** The text of the line is left out: an include may name any file on the machine. */
const refusal = (line: number, isForeign: boolean) =>
  new FileFault(
    isForeign
      ? `it is not a lock file, an SBOM or a requirements file (line ${line} is no requirement)`
      : 'this line is no requirement or option that pip accepts',
    line,
  );

function whyNotFollowed(path: string): string | undefined {
  if (/^(https?|file):/i.test(path)) return 'it includes an address, which is never fetched. Scan that file too';
  return VARIABLE.test(path) ? BY_VARIABLE : undefined;
}

export function walkRequirements(source: Source): Listed[] {
  const listed: Listed[] = [];
  const keyOf = (file: string, isConstraint: boolean) => `${isConstraint} ${posix.join(source.path, '..', file)}`;
  const seen = new Set([keyOf(posix.basename(source.path), false)]);
  const hasFolder = source.path !== '' && source.path !== '-';
  // What a production file includes is installed in production, whatever its own name.
  const isForDevelopment = REQUIREMENTS_NAME.test(source.path) && saysDevelopment(source.path);
  let chars = 0;

  /** False when there is no such file. */
  function include(file: string, isConstraint: boolean, depth: number): boolean {
    if (seen.has(keyOf(file, isConstraint))) return true;
    if (depth > MAX_INCLUDE_DEPTH) throw pastLimit('includes files deeper', MAX_INCLUDE_DEPTH, 'levels');
    if (seen.size > MAX_INCLUDES) throw pastLimit('includes more', MAX_INCLUDES, 'files');
    seen.add(keyOf(file, isConstraint));
    const found = source.beside(file, (text) => {
      requireBoundedText(text);
      if ((chars += text.length) > MAX_FILE_BYTES) throw tooLarge();
      walk(text, file, isConstraint, depth);
      return true;
    });
    return found ?? false;
  }

  function walk(text: string, file: string | undefined, isConstraint: boolean, depth: number): void {
    const isNamed = file !== undefined || REQUIREMENTS_NAME.test(source.path);
    const development = (isForDevelopment && saysDevelopment(file ?? source.path)) || undefined;

    for (const { content, line, comments, isCut } of logicalLines(text)) {
      if (listed.length > MAX_PACKAGES) throw pastLimit('has more', MAX_PACKAGES, 'packages');
      if (isCut && text.includes('--hash')) throw new FileFault('it ends in the middle of a requirement', line);
      const statement = parseStatement(content);
      if (!statement) throw refusal(line, !isNamed && !listed.some(({ entry }) => entry.version));
      const skip = (name: string, reason: string) =>
        listed.push({ entry: { name, origin: 'unread', reason, file, line }, comments: [], isConstraint: false });

      if (statement.requirement) {
        const { isDoubtful, ...requirement } = statement.requirement;
        const written = file && isDoubtful ? 'a path or an address' : content;
        listed.push({ entry: { ...requirement, written, file, line, development }, comments, isConstraint });
      }
      if (statement.include) {
        const path = statement.include.path.replaceAll('\\', '/');
        const target = posix.isAbsolute(path) ? path : posix.join(file ?? '.', file ? '..' : '.', path);
        const [written, reason] = [`${statement.include.isConstraint ? '-c' : '-r'} ${path}`, whyNotFollowed(path)];
        if (reason) skip(written, reason);
        else if (!include(target, statement.include.isConstraint, depth + 1)) {
          if (hasFolder) throw new FileFault('the file that this line includes does not exist', line);
          skip(written, 'it names another file. Scan that too');
        }
      }
      if (statement.hasIgnored) skip('the rest of the line', 'pip ignores it. Give it a line of its own');
    }
  }

  walk(source.text, undefined, false, 0);
  return listed;
}
