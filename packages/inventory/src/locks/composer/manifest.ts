// What the composer.json beside a lock file asks for.
import { hash } from 'node:crypto';
import { z } from 'zod';
import { shaped } from '../../syntax/document.ts';
import { parseJson } from '../../syntax/json.ts';

/** The packages that a table names, in lower case. PHP writes an empty table as a list. */
export const Links = z
  .union([z.record(z.string(), z.unknown()), z.tuple([])])
  .nullish()
  // php, ext-json and the like have no vendor, and come with the platform.
  .transform((links) => Object.keys(links ?? {}).flatMap((name) => (name.includes('/') ? [name.toLowerCase()] : [])));

const Manifest = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  require: Links,
  'require-dev': Links,
  replace: Links,
  provide: Links,
});

export interface Manifest extends z.output<typeof Manifest> {
  /** The `content-hash` of a lock file that was made from this and nothing else. */
  contentHash?: string;
}

/** In the order in which Composer hashes them. Of `config`, it takes only `platform`. */
const HASHED =
  'config conflict extra minimum-stability name prefer-stable provide replace repositories require require-dev version';

const isEmptyTable = (value: unknown) => typeof value === 'object' && value !== null && Object.keys(value).length === 0;

/** As PHP encodes it. */
const phpJson = (value: unknown) =>
  JSON.stringify(value, (_, inner: unknown) => (isEmptyTable(inner) ? [] : inner))
    .replaceAll('/', '\\/')
    .replace(/[\u0080-\uffff]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);

function contentHashOf(manifest: Record<string, unknown>): string {
  const platform = (manifest.config as { platform?: unknown } | null | undefined)?.platform;
  const hashed: Record<string, unknown> = { ...manifest, config: platform ? { platform } : undefined };
  const text = phpJson(Object.fromEntries(HASHED.split(' ').map((key) => [key, hashed[key]])));
  return hash('md5', text);
}

/** A larger file could be nested too deep to encode. */
const MAX_HASHED_BRACKETS = 1000;

export function manifestOf(text: string): Manifest {
  const document = parseJson(text);
  const manifest = shaped(document, Manifest);
  // That plugin adds the tables of other files.
  const standsAlone = !text.includes('"merge-plugin"') && text.split(/[[{]/).length < MAX_HASHED_BRACKETS;
  return {
    ...manifest,
    contentHash: standsAlone ? contentHashOf(document.value as Record<string, unknown>) : undefined,
  };
}
