// Bundles the portal's front end, with its libraries, into dist/portal/. It runs in the gateway's folder.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf, zodAsNamespace } from '../../../packages/build/standalone.mjs';

const SHARED = {
  outdir: 'dist/portal',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  metafile: true,
  footer: { js: '/*! The licences of the libraries in this file are in licences.txt, beside it. */' },
};

const page = build({
  ...SHARED,
  entryPoints: [
    { in: 'web/main.tsx', out: 'app' },
    { in: 'web/styles/index.css', out: 'app' },
    { in: 'web/styles/reference.css', out: 'reference' },
    'web/index.html',
    'web/icon.svg',
  ],
  loader: { '.html': 'copy', '.svg': 'copy' },
});

// The worker runs the gate's own readers and reports, so it is given the little of Node that they use.
const worker = build({
  ...SHARED,
  entryPoints: [{ in: 'web/scan/worker.ts', out: 'scan' }],
  alias: {
    'node:buffer': './web/scan/node/buffer.ts',
    'node:crypto': './web/scan/node/crypto.ts',
    'node:path': 'pathe',
    'node:zlib': './web/scan/node/zlib.ts',
  },
  inject: ['web/scan/node/buffer.ts'],
  plugins: [zodAsNamespace],
});

const outputs = (await Promise.all([page, worker])).flatMap(({ metafile }) => Object.values(metafile.outputs));
writeFileSync('dist/portal/licences.txt', licencesOf(outputs.flatMap(({ inputs }) => Object.keys(inputs))));
