// Gradle's lock files: one for a project, or in the older form one for each configuration.
import { FileFault } from '../fault.ts';
import type { Source } from '../source.ts';
import { lastLine } from '../syntax/lines.ts';
import type { Entry, Format, Lock } from './format.ts';
import { opensWith } from './opening.ts';

const MODULE = /^([^\s:=]*):([^\s:=]+):([^\s:=]*)(?:=([^=:]+))?$/;
const CLOSING = /^empty=[^=:]*$/;

/** Not every name with "Test" in it: an Android flavour may be called abTest. */
const TEST =
  /^test(?![a-z])|(?:Unit|Android|Screenshot|^(?:unit|android|int|integ|integration|func|functional|acceptance|e2e|smoke|common|jvm|js|native))Test(?![a-z])/;
const LINT =
  /^(?:checkstyle|pmd|spotbugs|findbugs|jacoco|kover|detekt|ktlint|codenarc|spotless|errorprone|pitest)(?![a-z])/;
const SHIPPED = /(?:compile|runtime)(?:classpath)?$/i;

function developmentOf(configurations: string[]): boolean | undefined {
  const others = configurations.filter((name) => !TEST.test(name) && (!LINT.test(name) || SHIPPED.test(name)));
  if (others.length === 0) return true;
  return others.some((name) => SHIPPED.test(name)) ? false : undefined;
}

function read({ text, path }: Source): Lock {
  const rows = text.split('\n').flatMap((content, at) => {
    const row = content.trim();
    return row === '' || row.startsWith('#') ? [] : [{ row, line: at + 1 }];
  });
  const file = path.slice(path.lastIndexOf('/') + 1).replace(/\.gz$/i, '');
  const isPerProject = /gradle\.lockfile$/i.test(file) || rows.some(({ row }) => row.includes('='));
  const ofFile = /\.lockfile$/i.test(file) ? file.slice(0, -'.lockfile'.length) : '';

  const modules = rows.filter(({ row }) => !CLOSING.test(row));
  const entries = modules.map(({ row, line }): Entry => {
    const [, group, artifact, version, list] = MODULE.exec(row) ?? [];
    if (!artifact || (group && !version) || (isPerProject && !list))
      throw new FileFault(`a line is not like "group:name:version${isPerProject ? '=configurations' : ''}"`, line);
    const development = developmentOf(list?.split(',').map((name) => name.trim()) ?? [ofFile]);
    // A jar from a flat folder has no group.
    if (!group) return { name: artifact, line, development, origin: 'path' };
    return { name: `${group}:${artifact}`, version, line, development };
  });
  if (isPerProject && modules.length === rows.length && HEADER.test(text))
    throw new FileFault('it has no closing "empty=" line, so it may be cut short', lastLine(text));
  return { entries };
}

const HEADER = /^[ \t]*# This is a Gradle generated file for dependency locking/m;
const MARKER = new RegExp(`${HEADER.source}|^[ \\t]*[\\w.-]+:[\\w.-]+:[\\w.+-]+=[A-Za-z_]`, 'm');

export const gradleLockfile: Format = {
  id: 'gradle.lockfile',
  ecosystem: 'maven',
  // Other tools end the names of their files in .lockfile too.
  fileName: /(?:(?:^|[/-])gradle|classpath|(?:^|\/)dependency-locks\/[^/]+)\.lockfile$/i,
  marker: MARKER,
  recognises: opensWith(/^(?:$|empty=|[\w.-]*:[\w.-]+:\S*$)/, MARKER),
  read,
};
