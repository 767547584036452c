// Reads `versions` and `ranges` as pipelines write them.
import { isBaseEcosystem, Name, type EcosystemId } from '@assay/api';
import { EventRange, EVERY_VERSION } from '@assay/contracts';
import { readNotation } from './notations.ts';
import { isListable, isUsable, scopeOf } from './scope.ts';

/** Something that was left out of an event, and why. */
export interface Warning {
  field: string;
  problem: string;
}

export interface ReadScope {
  versions: string[];
  ranges: EventRange[];
  warnings: Warning[];
  /** The first part that was left out although it may name a version. */
  unread?: string;
}

const EVERY_WORD = /^(?:all|any|every)(?: versions?)?$/i;
const COMPARATOR = /^[<>]/;
const BOUNDS = ['introduced', 'fixed', 'last_affected', 'limit'];

const quoted = (value: unknown) => (typeof value === 'string' ? `"${value.slice(0, 100)}"` : 'an entry');
const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value.flat(2) : [value]);

/** Without white space at its ends, or the invisible characters that pasted text brings there. */
export const trimmed = (text: string) => text.replace(/^[\s\p{Cf}]+|(?<![\s\p{Cf}])[\s\p{Cf}]+$/gu, '');

export const unquoted = (text: string) => trimmed(trimmed(text).replace(/^(["'`])(.*)\1$/s, '$2'));

export const isEmpty = (value: unknown) =>
  value === undefined || value === null || (typeof value === 'string' && trimmed(value) === '');

/** A field's name without letter case or separators, so that `advisoryUrl` and `Advisory URL` are `advisory_url`. */
const foldKey = (key: string) => key.toLowerCase().replace(/[^a-z]/g, '');

/** Looks up an object's fields by their clean names. A field that is spelled exactly wins. */
export function fieldsOf(object: object): (name: string) => unknown {
  const folded = new Map(Object.entries(object).map(([key, value]) => [foldKey(key), value as unknown]));
  return (name) => (object as Record<string, unknown>)[name] ?? folded.get(foldKey(name));
}

function tidyBounds(bounds: unknown): unknown {
  if (!isObject(bounds)) return bounds;
  const field = fieldsOf(bounds);
  const tidy = (bound: unknown) => (typeof bound === 'string' ? trimmed(bound) : bound === 0 ? '0' : bound);
  return Object.fromEntries(BOUNDS.flatMap((name) => (isEmpty(field(name)) ? [] : [[name, tidy(field(name))]])));
}

/** Undefined for a range of commits, which names no version. */
function tidyRange(range: object): unknown {
  const field = fieldsOf(range);
  const [events, given] = [field('events'), field('type')];
  if (!Array.isArray(events)) return tidyBounds(range);
  const type = typeof given === 'string' ? trimmed(given).toUpperCase() : '';
  if (type === 'GIT') return undefined;
  const bounds = events.map(tidyBounds).filter((event) => !isObject(event) || Object.keys(event).length > 0);
  return { ...(type === 'SEMVER' || type === 'ECOSYSTEM' ? { type } : {}), events: bounds };
}

/** The entries of a list that was printed into text, as JSON or Python do. Without quotes, `[1.0,2.0]` may be a range. */
const entriesOf = (text: string) =>
  /^\[\s*["'].*\]$/s.test(text)
    ? text
        .slice(1, -1)
        .split(/(?<=["'])\s*,/)
        .map(unquoted)
    : [unquoted(text)];

/** Text may hold several versions or ranges. A comma between comparators joins them, and a dash between versions is a range. */
function partsOf(ecosystem: EcosystemId, text: string): string[] {
  return entriesOf(trimmed(text))
    .flatMap((entry) => entry.split(ecosystem === 'packagist' ? /[|;\n\r]/ : /\|\||[;\n\r]/))
    .map(trimmed)
    .flatMap((written) => {
      const own = readNotation(ecosystem, written);
      if (own) return own;
      const part = written.replace(/^(\S+) +- +(\S+)$/, '>=$1 <=$2');
      if (EVERY_WORD.test(part)) return EVERY_VERSION;
      if (COMPARATOR.test(part)) return part;
      const words = part
        .replace(/(?<=^|[\s,])={1,3}\s*/g, '')
        .replace(/(?<=\d)\.$/, '')
        .split(/[\s,]+/);
      // Other words between versions, as in "1.0 to 1.5" or "before 2.0", change what the versions mean.
      return words.every((word) => /^(v?\d|\*$|$)/i.test(word)) ? words.filter(Boolean) : part;
    });
}

export function readScope(
  ecosystem: EcosystemId,
  given: { versions: unknown; ranges: unknown },
  packageName = '',
): ReadScope {
  const scope: ReadScope = { versions: [], ranges: [], warnings: [] };
  function leaveOut(field: string, problem: string, mayNameVersion: boolean) {
    if (!scope.warnings.some((warning) => warning.field === field)) scope.warnings.push({ field, problem });
    if (mayNameVersion) scope.unread ??= `${field}: ${problem}`;
  }

  function areUsable(ranges: EventRange[]) {
    const { versions, spans } = scopeOf({ ecosystem, versions: [], ranges });
    return versions.length + spans.length > 0 && spans.every((span) => isUsable(ecosystem, span));
  }

  function addRange(field: string, range: unknown, text: string) {
    const parsed = EventRange.safeParse(range);
    if (parsed.success && areUsable([parsed.data])) scope.ranges.push(parsed.data);
    else leaveOut(field, `${text} is no range, is empty, or has a bound that is not a version`, true);
  }

  function addText(field: string, part: string) {
    const signs = isBaseEcosystem(ecosystem) ? ['@', '=='] : ['@', '==', ':'];
    const prefix = signs.map((sign) => packageName + sign).find((start) => part.startsWith(start));
    const text = part.slice(prefix?.length);
    if (COMPARATOR.test(text)) addRange(field, text, quoted(text));
    else if (Name.safeParse(text).success && isListable(ecosystem, text)) scope.versions.push(text);
    else leaveOut(field, `${quoted(text)} is not a version or a range`, /\d/.test(text));
  }

  for (const [field, value] of Object.entries(given)) {
    for (const entry of value === undefined || value === null ? [] : listOf(value)) {
      const range = isObject(entry) ? tidyRange(entry) : undefined;
      if (isEmpty(entry)) leaveOut(field, 'an entry is empty', false);
      else if (typeof entry === 'string') for (const part of partsOf(ecosystem, entry)) addText(field, part);
      else if (typeof entry === 'number' && field === 'versions') {
        // JSON has lost the difference between 1.1 and 1.10, so the number is applied and reported too.
        addText(field, String(entry));
        if (!Number.isInteger(entry)) leaveOut(field, `${entry} is a number, and may have lost a final zero`, true);
      } else if (range && Object.keys(entry as object).length > 0) addRange(field, range, quoted(entry));
      else leaveOut(field, 'an entry names no version', false);
    }
  }
  // Bounds that are given one to an entry are read together, and may be empty only then.
  if (scope.ranges.length > 1 && !areUsable(scope.ranges)) {
    leaveOut('ranges', 'read together, the bounds make a range that is empty', true);
    scope.ranges = [];
  }
  return scope;
}
