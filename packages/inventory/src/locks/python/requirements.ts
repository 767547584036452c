// pip's requirements files.
import { HEAD_CHARS, type Source } from '../../source.ts';
import { MAX_PACKAGES, pastLimit } from '../../syntax/limits.ts';
import type { Format, Lock } from '../format.ts';
import { nameFinder } from './names.ts';
import { logicalLines } from './pip-lines.ts';
import { parseStatement } from './pip-statement.ts';
import { CONSTRAINTS_NAME, REQUIREMENTS_NAME } from './requirements-names.ts';
import { linkByComments } from './requirements-via.ts';
import { walkRequirements, type Listed } from './requirements-walk.ts';

const PIN = /^[ \t]*[a-z\d][\w.-]*(?:\[[\w ,.-]*\])?[ \t]*===?[ \t]*\d/im;

/** A constraint installs nothing, but settles a requirement that is not pinned. Markers may give it several versions. */
function constrained(listed: Listed[]): Listed[] {
  const settling = listed.filter(
    ({ entry, isConstraint }) => isConstraint && entry.name && entry.origin !== 'unpinned',
  );
  const constraintsOn = nameFinder(settling, ({ entry }) => entry.name);
  let count = 0;
  return listed.flatMap((item) => {
    if (item.isConstraint) return [];
    const constraints = item.entry.origin === 'unpinned' ? constraintsOn(item.entry.name) : [];
    if (constraints.length === 0) return [item];
    if ((count += constraints.length) > MAX_PACKAGES) throw pastLimit('has more', MAX_PACKAGES, 'packages');
    return constraints.map(({ entry: { version, origin } }) => ({
      ...item,
      entry: { ...item.entry, version, origin },
    }));
  });
}

function read(source: Source): Lock {
  const listed = constrained(walkRequirements(source));
  return { entries: listed.map(({ entry }) => entry), direct: linkByComments(listed) };
}

/** Any word is a valid requirement, and prose may quote a pin, so pins must make up much of the text. */
function recognises({ text, path, isJson }: Source): boolean {
  const head = text.slice(0, HEAD_CHARS);
  if (isJson || CONSTRAINTS_NAME.test(path) || !PIN.test(head)) return false;
  const lines = logicalLines(head).slice(0, head === text ? undefined : -1);
  const statements = lines.map(({ content }) => parseStatement(content));
  const count = (fits: (statement: (typeof statements)[number]) => unknown) => statements.filter(fits).length;
  const pins = count((statement) => statement?.requirement?.version);
  return pins > 0 && pins >= 10 * count((statement) => !statement) && 3 * pins >= count((found) => found?.requirement);
}

export const REQUIREMENTS: Format = {
  id: 'requirements.txt',
  ecosystem: 'pypi',
  fileName: REQUIREMENTS_NAME,
  marker: PIN,
  recognises,
  read,
};
