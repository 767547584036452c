import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { policyJsonSchema } from '@assay/policy';
import type { Routes } from './http/reply.ts';

/** The address outlives an upgrade, so a cache must ask each time whether its copy is still good. */
function download(body: string | Buffer, type: string): Routes[string] {
  const headers = { ETag: `"${hash('sha256', body, 'base64url')}"`, 'Cache-Control': 'no-cache' };
  return {
    GET: ({ request }) =>
      request.headers['if-none-match']?.includes(headers.ETag)
        ? { status: 304, headers }
        : { status: 200, body, headers: { ...headers, 'Content-Type': type } },
  };
}

/** What a CI job and an editor fetch without a key. The build puts the tarball beside this code's bundle. */
export const gateRoutes = (): Routes => ({
  '/assay-gate.tgz': download(readFileSync(join(import.meta.dirname, 'assay-gate.tgz')), 'application/gzip'),
  '/assay.schema.json': download(JSON.stringify(policyJsonSchema()), 'application/json; charset=utf-8'),
});
