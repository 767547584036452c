import { z } from 'zod';
import { FileFault, shown } from '../fault.ts';

export type Step = string | number;

/** Parsed JSON, YAML or TOML that still knows its lines. */
export interface Document {
  value: unknown;
  /** The line of the value at a path, or else of the nearest one around it whose line is known. */
  lineOf: (...path: Step[]) => number;
}

/** A value's line, and those of the values in it. */
export interface Outline {
  line: number;
  inner?: Map<Step, Outline>;
}

export function addTo(outer: Outline, step: Step, line: number): Outline {
  const outline = { line };
  (outer.inner ??= new Map()).set(step, outline);
  return outline;
}

/** The outline is made when a line is first asked for. */
export function documentOf(value: unknown, makeOutline: () => Outline): Document {
  let whole: Outline | undefined;
  return {
    value,
    lineOf(...path) {
      let outline = (whole ??= makeOutline());
      for (const step of path) {
        const inner = outline.inner?.get(step);
        if (!inner) break;
        outline = inner;
      }
      return outline.line;
    },
  };
}

const MAX_NAMED = 120;

/** The document's value as the schema gives it. Throws FileFault at the first value that does not fit. */
export function shaped<Schema extends z.ZodType>({ value, lineOf }: Document, schema: Schema): z.output<Schema> {
  const parsed = schema.safeParse(value, {
    jitless: true,
    error: (issue) => {
      if (issue.code === 'unrecognized_keys')
        return `is not a known key${issue.keys[0]?.includes(' ') ? '. Put text that has a comma in quotes' : ''}`;
      if (issue.code === 'invalid_value') return `must be ${issue.values.map(String).join(' or ')}`;
      if (issue.code !== 'invalid_type') return undefined;
      const expected = issue.expected === 'record' ? 'object' : issue.expected;
      return issue.input === undefined ? 'is missing' : `must be ${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}`;
    },
  });
  if (parsed.success) return parsed.data;
  // A misspelt key explains the missing one.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = [
    ...(issue?.path ?? []),
    ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
  ] as Step[];
  const where = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${shown(step)}`)).join('');
  const message = issue?.message.replace(/^[A-Z]/, (first) => `is wrong: ${first.toLowerCase()}`);
  throw new FileFault(`${where.replace(/^\./, '').slice(-MAX_NAMED) || 'it'} ${message}`, lineOf(...path));
}

/** The version of a file's format, which may be in quotes. */
export const formatVersion = (...known: number[]) =>
  z.preprocess((given) => (typeof given === 'string' ? Number(given) : given), z.literal(known));
