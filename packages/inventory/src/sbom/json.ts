// Reading JSON of which no shape can be assumed.
export class SbomFault extends Error {
  constructor(
    message: string,
    readonly tooLarge = false,
    /** The object and the steps from it that lead to the fault. */
    readonly at?: [owner: Json, ...steps: (string | number)[]],
  ) {
    super(message);
  }
}

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const textOf = (value: unknown) => (typeof value === 'string' || typeof value === 'number' ? String(value) : '');
export const quoted = (value: unknown) => JSON.stringify(textOf(value).slice(0, 40));

export function objectsIn(owner: Json, field: string): Json[] {
  const list = owner[field] ?? [];
  const where = `"${field}"${textOf(owner.name) && ` of ${quoted(owner.name)}`}`;
  if (!Array.isArray(list)) throw new SbomFault(`${where} must be an array.`, false, [owner, field]);
  const stray = list.findIndex((item) => !isObject(item));
  if (stray >= 0)
    throw new SbomFault(`Entry ${stray + 1} in ${where} must be an object.`, false, [owner, field, stray]);
  return list as Json[];
}

/** The objects in what should be a list. It is for fields over which a document is never refused. */
export const anyObjects = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isObject) : []);

export const anyTexts = (list: unknown): string[] => (Array.isArray(list) ? list.map(textOf).filter(Boolean) : []);
