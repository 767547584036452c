// Reads a compromise event as every consumer does. Only the ecosystem, the package and a version are needed.
import { describeProblems, EcosystemId, isBaseEcosystem, parsePurl, readTime } from '@assay/api';
import {
  COMPROMISE_CONFIRMED,
  COMPROMISE_RETRACTED,
  CompromiseEvent,
  kindOf,
  MAX_DESCRIPTION_LENGTH,
} from '@assay/contracts';
import { z } from 'zod';
import { ecosystemOfPurl, ECOSYSTEMS } from '../ecosystems/index.ts';
import { isImpossibleName, readPackage } from './read-package.ts';
import { fieldsOf, isEmpty, readScope, trimmed, type Warning } from './read-scope.ts';

export interface ReadEvent {
  event: CompromiseEvent;
  warnings: Warning[];
  /** Why some of its versions may be missing from `event`. */
  unread?: string;
}

const UNKNOWN_SOURCE = 'unknown';
/** A date without a clock time or a zone may mean a moment this much later. */
const VAGUE_TIME_MS = 36 * 3_600_000;

const { shape } = CompromiseEvent;
const [Flag, TrueOrFalse] = [z.stringbool(), z.stringbool({ truthy: ['true'], falsy: ['false'] })];

const text = (value: unknown) => (typeof value === 'string' ? trimmed(value) : value);
const label = (value: unknown) => (typeof value === 'number' ? String(value) : text(value));
const flag = (words: z.ZodType<boolean>) => (value: unknown) => words.safeParse(label(value)).data ?? value;

function time(value: unknown) {
  const read = readTime(value);
  return read && (shape.time.safeParse(value).success ? value : new Date(read.ms).toISOString());
}

function description(value: unknown) {
  if (typeof value !== 'string') return value;
  const whole = value.trim();
  const head = () => whole.slice(0, MAX_DESCRIPTION_LENGTH - 1).replace(/[\ud800-\udbff]$/, '');
  return whole.length > MAX_DESCRIPTION_LENGTH ? `${head()}…` : whole;
}

/** How each optional field is tidied before its schema judges it. */
const OPTIONAL = {
  type: text,
  schema_version: (value: unknown) => (typeof value === 'string' ? Number(value) : value),
  id: label,
  time,
  source: label,
  malware_type: text,
  description,
  advisory_url: text,
  osv_id: label,
  additive: flag(Flag),
  compromised_at: time,
  removed_at: time,
  source_published_at: time,
  observed_at: time,
  provenance: flag(TrueOrFalse),
  backfill: flag(Flag),
  feed_record: (value: unknown) => value,
} satisfies Partial<Record<keyof CompromiseEvent, (value: unknown) => unknown>>;

function readOptional(field: (name: string) => unknown, receivedAt: Date) {
  const values: Record<string, unknown> = {};
  const warnings: Warning[] = [];
  for (const [name, tidy] of Object.entries(OPTIONAL)) {
    const given = field(name);
    if (given === undefined || given === null) continue;
    const value = isEmpty(given) ? undefined : tidy(given);
    const parsed = value === undefined ? undefined : shape[name as keyof typeof OPTIONAL].safeParse(value);
    if (parsed?.success) values[name] = parsed.data;
    else if (parsed) warnings.push({ field: name, problem: describeProblems(parsed.error, 'it') });
    else warnings.push({ field: name, problem: isEmpty(given) ? 'it is empty' : 'it is no time, or has two readings' });
  }
  if (values.source === undefined && !warnings.some((warning) => warning.field === 'source'))
    warnings.push({ field: 'source', problem: 'it is missing' });
  // `time` decides which subscriptions are old enough, so today's date must not be taken for last midnight.
  const happened = readTime(field('time'));
  if (happened && !happened.exact && happened.ms + VAGUE_TIME_MS > receivedAt.getTime()) delete values.time;
  return { values, warnings };
}

/** An event that names no ecosystem may have a purl as its package. */
function readEcosystem(field: (name: string) => unknown) {
  const [value, written] = [field('ecosystem'), field('package')];
  if (isEmpty(value) && typeof written === 'string') return ecosystemOfPurl(parsePurl(written)?.type ?? '');
  const name = typeof value === 'string' ? trimmed(value).toLowerCase() : '';
  return EcosystemId.options.find((id) => id === name || ECOSYSTEMS[id].otherNames?.includes(name));
}

/** Whether an event is about a known registry beyond npm and PyPI. It reads no more of the event than it must. */
export function isAboutOtherRegistry(json: unknown): boolean {
  if (typeof json !== 'object' || json === null) return false;
  if ('ecosystem' in json && typeof json.ecosystem === 'string' && isBaseEcosystem(json.ecosystem)) return false;
  return !isBaseEcosystem(readEcosystem(fieldsOf(json)) ?? 'npm');
}

/** Throws when nothing of it can be applied. The error's message says what is wrong. */
export function readEvent(json: unknown, subject = COMPROMISE_CONFIRMED, receivedAt = new Date()): ReadEvent {
  const kind = kindOf(subject);
  if (!kind || (kind !== subject && !isAboutOtherRegistry(json)))
    throw new Error(`the subject must be ${COMPROMISE_CONFIRMED} or ${COMPROMISE_RETRACTED}`);
  if (typeof json !== 'object' || json === null || Array.isArray(json)) throw new Error('the event must be an object');

  const field = fieldsOf(json);
  const ecosystem = readEcosystem(field);
  const written = field('package');
  const named = ecosystem && typeof written === 'string' ? readPackage(ecosystem, written) : undefined;
  const listed = [field('versions'), field('version'), named?.version].filter(
    (value) => value !== undefined && value !== null,
  );
  const given = { versions: listed, ranges: field('ranges') };
  const { versions, ranges, unread, ...scope } = readScope(ecosystem ?? 'npm', given, named?.name);
  const { values, warnings } = readOptional(field, receivedAt);
  // To apply a part of a retraction could withdraw more than was meant, as "*" would without the range beside it.
  if (ecosystem && unread && (kind === COMPROMISE_RETRACTED || versions.length + ranges.length === 0))
    throw new Error(unread);

  const required = { ecosystem, package: named?.name ?? written, source: values.source ?? UNKNOWN_SOURCE, versions };
  const parsed = CompromiseEvent.safeParse({
    ...values,
    ...required,
    ...(ranges.length > 0 || Array.isArray(given.ranges) ? { ranges } : {}),
    // A part of a list must not replace the whole.
    ...(unread ? { additive: true } : {}),
  });
  if (!parsed.success) {
    const leftOut = scope.warnings.map(({ field: name, problem }) => `; ${name}: ${problem}`).join('');
    throw new Error(describeProblems(parsed.error, 'the event') + leftOut);
  }
  const event = parsed.data;
  if (isImpossibleName(event.ecosystem, event.package)) {
    const { example } = ECOSYSTEMS[event.ecosystem].nameForm;
    if (!isBaseEcosystem(event.ecosystem)) throw new Error(`package must be a whole name, such as ${example}`);
    warnings.push({ field: 'package', problem: 'no package can have this name' });
  }
  return { event, warnings: [...scope.warnings, ...warnings], unread };
}

/** The event alone. It throws unless every version could be read. */
export function readCompromise(json: unknown, subject?: string): CompromiseEvent {
  const { event, unread } = readEvent(json, subject);
  if (unread) throw new Error(unread);
  return event;
}
