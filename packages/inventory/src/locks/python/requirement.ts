// One requirement as pip takes it: a name with versions (PEP 508), an address or a path.
import type { Entry } from '../format.ts';
import { ARCHIVE, identityAt, VERSION_CONTROL, type Identity } from './address.ts';

export interface Requirement extends Identity, Pick<Entry, 'reason'> {
  /** Other text could look like this too, so it may be no requirement at all. */
  isDoubtful?: boolean;
}

export const VARIABLE = /\$\{[A-Z0-9_]+\}/;
export const BY_VARIABLE = 'it depends on an environment variable';

const NAMED = /^([a-z\d](?:[\w.-]*[a-z\d])?)(?![\w.-])\s*(?:\[([\w\s.,-]*)\]\s*)?/i;
const CLAUSE = /^(?:===\s*([^\s,;()]+)|==\s*(v?\d[\w.!+*-]*)|(?:[<>]=?|[~!]=)\s*v?\d[\w.!+*<>=-]*)$/i;
const ADDRESS = /^(?:(?:https?|ftp|(?:git|hg|svn|bzr)(?:\+\w+)?):\/\/|file:|git\+\w+[@:])/i;
const EXPLICIT_PATH = /^\.\.?(?:[/\\[]|$)/;
const OTHER_PATH = /^(?!\/\/)(?:[a-z]:|~)?[\w.+-]*[/\\][\w.+/\\-]*(?:\[[\w\s,.-]*\])?$/i;

const MARKER_VALUE =
  /'[^']*'|"[^"]*"|\b(?:(?:python|platform|os|sys|implementation)[_.]\w+|extras?|dependency_groups)\b/g;
const COMPARISON = /^\(*'(?:[<>]=?|[~!]=|===?|in|notin)'\)*$/;

function isMarker(text: string): boolean {
  const bare = text.replace(MARKER_VALUE, "'").replace(/\s/g, '');
  if (bare === '' || VARIABLE.test(text)) return true;
  return (
    bare.split('(').length === bare.split(')').length && bare.split(/and|or/).every((part) => COMPARISON.test(part))
  );
}

/** The name and extras that a requirement starts with. */
export function namedIn(text: string): { name: string; extras: string[]; rest: string } | undefined {
  const [start, name, extras] = NAMED.exec(text) ?? [];
  return start && name ? { name, extras: extras?.match(/[\w.-]+/g) ?? [], rest: text.slice(start.length) } : undefined;
}

/** Undefined unless the text is a list of clauses such as `>=1,<2`, which may be empty. */
export function pinnedBy(name: string, specifier: string): Identity | undefined {
  const clauses = specifier.replace(/^\((.*)\)$/, '$1').split(',');
  let version: string | undefined;
  for (const [at, clause] of clauses.map((text) => text.trim()).entries()) {
    if (clause === '' && at === clauses.length - 1) break;
    const found = CLAUSE.exec(clause);
    if (!found) return undefined;
    const exact = found[1] ?? found[2];
    if (!exact?.includes('*')) version ??= exact;
  }
  return version ? { name, version } : { name, origin: 'unpinned' };
}

/** What is installed from an address or a path. Its name is empty if nothing tells it. */
export function locatedAt(address: string, name = /[#&]egg=([\w.-]+)/.exec(address)?.[1] ?? ''): Requirement {
  return /^(file:)?\.\/?(\[[^\]]*\])?$/.test(address) ? { name, origin: 'own' } : identityAt(address, name);
}

function withoutMarker(text: string): Requirement | undefined {
  const isArchive = ARCHIVE.test(text.replace(/\[[\w,.-]*\]$|[?#].*/, ''));
  if (ADDRESS.test(text)) return { ...locatedAt(text), isDoubtful: !isArchive && !VERSION_CONTROL.test(text) };
  if (EXPLICIT_PATH.test(text) || (isArchive && !/[\s@=]/.test(text))) return locatedAt(text);
  if (OTHER_PATH.test(text)) return { ...locatedAt(text), isDoubtful: true };

  const { name, rest = '' } = namedIn(text) ?? {};
  const address = rest.startsWith('@') ? rest.slice(1).trim() : '';
  if (name && [ADDRESS, EXPLICIT_PATH, OTHER_PATH].some((shape) => shape.test(address)))
    return locatedAt(address, name);
  if (!VARIABLE.test(text)) return name ? pinnedBy(name, rest) : undefined;
  return name && /^\(?([<>]|[=~!]=)/.test(rest)
    ? { name, origin: 'unpinned', reason: BY_VARIABLE }
    : { name: '', origin: 'unread', reason: BY_VARIABLE, isDoubtful: true };
}

/** Undefined for text that pip refuses. */
export function parseRequirement(text: string): Requirement | undefined {
  // An address may hold a semicolon, so there the one before a marker has a space beside it.
  const end = text.search(/^[^;]*?:\/\//.test(text) ? /;\s|\s;|;(?=(?:python|sys|platform|os)_)/ : /;/);
  if (end < 0) return withoutMarker(text);
  return isMarker(text.slice(text.indexOf(';', end) + 1)) ? withoutMarker(text.slice(0, end).trim()) : undefined;
}
