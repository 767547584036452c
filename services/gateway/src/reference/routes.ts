import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Routes } from '../http/reply.ts';
import { ADDRESS } from './examples/curl.ts';
import { openApiDocument } from './openapi.ts';
import { originFor } from './origin.ts';
import { referencePage } from './page.ts';

const POLICY =
  "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export function referenceRoutes(publicUrl: string | undefined): Routes {
  const document = openApiDocument();
  const served = (type: string, text: string): Routes[string] => ({
    GET: ({ request }) => ({
      status: 200,
      body: text.replaceAll(ADDRESS, originFor(publicUrl, request.headers) ?? ADDRESS),
      headers: { 'Content-Type': `${type}; charset=utf-8`, 'Content-Security-Policy': POLICY },
    }),
  });
  return {
    '/openapi.json': served('application/json', JSON.stringify(document)),
    '/docs': served('text/html', referencePage(document)),
    // It is built with the portal's front end, whose styles it shares.
    '/docs/style.css': served('text/css', readFileSync(join(import.meta.dirname, 'portal/reference.css'), 'utf8')),
  };
}
