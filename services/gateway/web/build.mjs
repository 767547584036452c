// Bundles the portal's front end, Preact included, into dist/portal/. It runs in the gateway's folder.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const preactLicence = readFileSync(new URL('LICENSE', import.meta.resolve('preact/package.json')), 'utf8');

await build({
  entryPoints: [
    { in: 'web/main.tsx', out: 'app' },
    { in: 'web/styles/index.css', out: 'app' },
    { in: 'web/styles/reference.css', out: 'reference' },
    'web/index.html',
    'web/icon.svg',
  ],
  outdir: 'dist/portal',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.html': 'copy', '.svg': 'copy' },
  footer: { js: `/*! Includes Preact.\n\n${preactLicence}*/` },
});
