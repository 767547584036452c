// An error page, or a body that was cut without a sign of it, must not replace a good file. An import checks the rest.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { decodeText } from '@assay/text';
import yauzl from 'yauzl';
import { z } from 'zod';
import { BadBody, readJson } from '../http/body.ts';
import { isGzip } from './gzip.ts';

const MAX_JSON_MIB = 64;

export type Check = (path: string) => Promise<void>;

async function unzipped(path: string): Promise<AsyncIterable<Buffer>> {
  const zipped = await isGzip(path);
  const bytes = createReadStream(path);
  return zipped ? pipeline(bytes, createGunzip(), () => {}) : bytes;
}

const json =
  (what: string, schema: z.ZodType): Check =>
  async (path) => {
    const value = await readJson(await unzipped(path), MAX_JSON_MIB);
    if (!schema.safeParse(value).success) throw new BadBody(`it is not ${what}`);
  };

/** Reads to the end, where gzip has its checksum. */
const text =
  (what: string, start: RegExp): Check =>
  async (path) => {
    let first: Buffer | undefined;
    for await (const chunk of await unzipped(path)) first ??= chunk;
    if (!first || !start.test(decodeText(first))) throw new BadBody(`it is not ${what}`);
  };

const Rows = z.array(z.unknown()).nonempty();
const Kev = z
  .object({ count: z.coerce.number().default(0), vulnerabilities: Rows })
  .refine(({ count, vulnerabilities }) => vulnerabilities.length >= count);

export const checkKev = json('the whole KEV catalogue', Kev);
export const checkPopular = json('a list of popular names', z.union([Rows, z.object({ rows: Rows })]));
export const checkEpss = text('a table of EPSS scores', /percentile[^]*\bCVE-\d/i);
export const checkNames = text('a list of names', /^\s*[^\s<{[]/);

/** A zip's directory is at its end. */
export const checkArchive: Check = async (path) => {
  const zip = await yauzl.openPromise(path).catch(() => undefined);
  zip?.close();
  if (!zip?.entryCount) throw new BadBody('it is not a whole zip archive');
};
