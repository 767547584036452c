import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Routes } from '../http/reply.ts';

const PAGES = ['', '/sign-in', '/check', '/projects', '/keys', '/usage', '/webhooks', '/coverage'];
const ASSETS = {
  'app.js': 'text/javascript',
  'scan.js': 'text/javascript',
  'app.css': 'text/css',
  'icon.svg': 'image/svg+xml',
  'licences.txt': 'text/plain',
};

const SECURITY_HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
};

/** The build puts the front end in `portal/`, beside the bundle that this code runs from. */
function file(name: string, type: string, caching: 'no-cache' | 'no-store'): Routes[string] {
  const body = readFileSync(join(import.meta.dirname, 'portal', name));
  const ETag = `"${hash('sha256', body, 'base64url')}"`;
  const headers = { ...SECURITY_HEADERS, ETag, 'Cache-Control': caching };
  return {
    GET: ({ request }) =>
      request.headers['if-none-match']?.includes(ETag)
        ? { status: 304, headers }
        : { status: 200, body, headers: { ...headers, 'Content-Type': `${type}; charset=utf-8` } },
  };
}

export function pageRoutes(): Routes {
  // Not stored, so that the Back button cannot bring back a page that showed a new key.
  const shell = file('index.html', 'text/html', 'no-store');
  return Object.fromEntries([
    ...PAGES.map((page) => [`/portal${page}`, shell] as const),
    ...Object.entries(ASSETS).map(([name, type]) => [`/portal/assets/${name}`, file(name, type, 'no-cache')] as const),
  ]);
}
