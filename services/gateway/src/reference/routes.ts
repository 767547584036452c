import type { Routes } from '../http/reply.ts';
import { openApiDocument } from './openapi.ts';
import { referencePage, STYLE } from './page.ts';

const POLICY =
  "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export function referenceRoutes(): Routes {
  const document = openApiDocument();
  const fixed = (type: string, body: string) => ({
    GET: () => ({
      status: 200,
      body,
      headers: { 'Content-Type': `${type}; charset=utf-8`, 'Content-Security-Policy': POLICY },
    }),
  });
  return {
    '/openapi.json': fixed('application/json', JSON.stringify(document)),
    '/docs': fixed('text/html', referencePage(document)),
    '/docs/style.css': fixed('text/css', STYLE),
  };
}
