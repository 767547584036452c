// The dependency graph in the `# via` comments that pip-compile, uv and rye write.
import type { Direct } from '../../graph.ts';
import type { Entry } from '../format.ts';
import { NEVER_LOCKED } from './missing.ts';
import { nameFinder } from './names.ts';
import { saysDevelopment } from './requirements-names.ts';
import type { Listed } from './requirements-walk.ts';

/** A package, a project with its manifest in brackets, or an option with its file. */
const CAUSE = /^(?:--?[a-z]+ \S.*|[\w.-]+(?:\[[\w,.-]*\])?(?: \(.*\))?)$/i;

/** Markers may pin one name a few times. Linking any number of them would take quadratic time. */
const MAX_PARENTS = 100;

function causesIn(comments: string[]): string[] {
  const start = comments.findIndex((comment) => /^via(\s|$)/.test(comment));
  if (start < 0) return [];
  const inline = comments[start]?.slice('via'.length).trim();
  return (inline ? inline.split(', ') : comments.slice(start + 1)).filter((cause) => CAUSE.test(cause));
}

/** Gives each entry its `needs`, and returns what is asked for directly. Undefined when no comment tells. */
export function linkByComments(listed: Listed[]): Direct[] | undefined {
  const caused = listed.map(({ entry, comments }) => ({ entry, causes: causesIn(comments) }));
  if (caused.every(({ causes }) => causes.length === 0)) return undefined;

  // Each file is compiled alone, so its comments speak of its own lines.
  const entriesNamed = nameFinder(listed, ({ entry }) => `${entry.file} ${entry.name}`);
  const direct: Direct[] = [];
  const needsByName = new Map<Listed[], Entry[]>();
  for (const { entry, causes } of caused) {
    const { development } = entry;
    // The graph decides: a development file also lists what it was compiled with from other files.
    entry.development = undefined;
    const leading = causes.filter((cause) => !/^(-c|--\w+) /.test(cause));
    if (leading.length === 0) direct.push({ node: entry, development });
    for (const cause of leading) {
      const parents = entriesNamed(`${entry.file} ${cause.replace(/\[.*/, '')}`);
      if (parents.length > 0) {
        if (!needsByName.get(parents)?.push(entry)) needsByName.set(parents, [entry]);
      } else if (!NEVER_LOCKED.includes(cause)) {
        const input = /^-r (\S{2,})/.exec(cause)?.[1];
        direct.push({ node: entry, development: input && !saysDevelopment(input) ? undefined : development });
      }
    }
  }
  for (const [parents, needs] of needsByName)
    for (const { entry } of parents.slice(0, MAX_PARENTS)) entry.needs = needs;
  return direct;
}
