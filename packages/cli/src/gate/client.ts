import { setTimeout as sleep } from 'node:timers/promises';
import {
  CheckResult,
  MAX_SBOM_BYTES,
  MAX_SBOM_COMPONENTS,
  SbomResponse,
  type CheckItem,
  type SbomRow,
} from '@assay/contracts';
import type { Component } from '@assay/domain';
import { z } from 'zod';
import { dataDirOf } from '../paths.ts';
import { readStackFile } from '../stack/state.ts';

const ATTEMPTS = 4;
const MAX_WAIT_S = 61;
const MAX_FIELD_CHARS = 4096;

/** A later server may know more risk factors and reasons than this command does. */
const Result = CheckResult.extend({
  risk_factors: z.array(z.string()).optional(),
  reason: z.string().optional(),
}).loose() as unknown as z.ZodType<CheckResult>;
const Rows = z.object({ results: z.array(SbomResponse.shape.results.element.extend({ result: Result.nullable() })) });

function endpoint(): { url: string; key: string } {
  const { ASSAY_URL: url, ASSAY_API_KEY: key } = process.env;
  const local = readStackFile(dataDirOf());
  // The local stack's key is never sent to another server.
  const found = {
    url: (url || local?.url)?.replace(/\/+$/, ''),
    key: key?.trim() || (!url || url === local?.url ? local?.api_key : undefined),
  };
  if (!found.url) throw new Error(`No stack runs on ${dataDirOf()}. Start one, or set ASSAY_URL and ASSAY_API_KEY`);
  if (!/^https?:\/\/[^@]+$/.test(found.url))
    throw new Error('ASSAY_URL must be an http or https address without credentials');
  if (!found.key || !/^[\x21-\x7e]+$/.test(found.key))
    throw new Error('Set ASSAY_API_KEY to an API key of the Assay at ASSAY_URL');
  return { url: found.url, key: found.key };
}

/** Waits and tries again when the server says that a short wait is enough. Such answers are never billed. */
async function call<Body>(schema: z.ZodType<Body>, path: string, body?: string): Promise<Body> {
  const { url, key } = endpoint();
  const headers = { authorization: `Bearer ${key}`, ...(body && { 'content-type': 'application/vnd.cyclonedx+json' }) };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url + path, {
      method: body ? 'POST' : 'GET',
      headers,
      body,
      signal: AbortSignal.timeout(60_000),
    }).catch((cause: unknown) => {
      throw new Error(`Cannot reach ${url}`, { cause });
    });
    const json: unknown = await response.json().catch(() => undefined);
    const parsed = schema.safeParse(json);
    if (response.ok && parsed.success) return parsed.data;

    const waitS = Number(response.headers.get('retry-after') ?? NaN);
    if (attempt === ATTEMPTS || !(waitS <= MAX_WAIT_S)) {
      const { detail } = (json ?? {}) as { detail?: string | { message?: string } };
      throw new Error(
        `${url} answered ${response.status}: ${(typeof detail === 'object' ? detail?.message : detail) ?? 'that is not an answer from Assay'}`,
      );
    }
    await sleep(waitS * 1000);
  }
}

export const checkOne = ({ product, version, ecosystem }: CheckItem) =>
  call(
    Result,
    `/v1/check?${new URLSearchParams({ product, version, include: 'cves', ...(ecosystem && { ecosystem }) }).toString()}`,
  );

/** Documents within both caps, holding only what identifies each component. */
function* documents(components: Component[]): Iterable<string> {
  let [entries, bytes] = [[] as string[], 0];
  const close = () => `{"bomFormat":"CycloneDX","specVersion":"1.5","components":[${entries.join(',')}]}`;
  for (const { ref, purl, name, version } of components) {
    const entry = JSON.stringify({ 'bom-ref': ref, purl, name, version }, (_, value: unknown) =>
      typeof value === 'string' ? value.slice(0, MAX_FIELD_CHARS) : value,
    );
    const size = Buffer.byteLength(entry) + 1;
    if (entries.length === MAX_SBOM_COMPONENTS || bytes + size > MAX_SBOM_BYTES - 100) {
      yield close();
      [entries, bytes] = [[], 0];
    }
    entries.push(entry);
    bytes += size;
  }
  if (entries.length > 0) yield close();
}

/** A row per component, in order. */
export async function checkAll(components: Component[]): Promise<SbomRow[]> {
  const rows: SbomRow[] = [];
  for (const document of documents(components)) rows.push(...(await call(Rows, '/v1/sbom', document)).results);
  if (rows.length !== components.length)
    throw new Error(`The server answered for ${rows.length} of ${components.length} components`);
  return rows;
}
