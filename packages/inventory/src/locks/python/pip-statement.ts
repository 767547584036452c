// What one line of a requirements file asks of pip.
import { parseOptions } from './pip-options.ts';
import { locatedAt, parseRequirement, type Requirement } from './requirement.ts';

export interface Statement {
  requirement?: Requirement;
  include?: { path: string; isConstraint: boolean };
  /** The line names more than pip takes from it. */
  hasIgnored: boolean;
}

/** When a line has several, pip acts on the first in this order alone. */
const ACTIONS = ['--editable', '--requirement', '--constraint'];

/** Undefined for a line that pip refuses. */
export function parseStatement(content: string): Statement | undefined {
  const start = content.search(/(?:^|\s)-/);
  const text = start < 0 ? content : content.slice(0, start).trim();
  const options = start < 0 ? { given: [], stray: [] } : parseOptions(content.slice(start));
  if (!options) return undefined;
  const actions = ACTIONS.flatMap((action) => options.given.filter(({ name }) => name === action));
  // Tools write a marker after an editable path.
  const hasStray = options.stray.length > 0 && !options.stray[0]?.startsWith(';');

  if (text) {
    const requirement = parseRequirement(text);
    return requirement && { requirement, hasIgnored: actions.length > 0 || hasStray };
  }
  const [action] = actions;
  if (!action) return { hasIgnored: hasStray };
  const { name, value } = action;
  if (name === '--editable') return { requirement: locatedAt(value), hasIgnored: actions.length > 1 };
  return {
    include: { path: value, isConstraint: name === '--constraint' },
    hasIgnored: actions.length > 1 || hasStray,
  };
}
