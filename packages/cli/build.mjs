// Builds the npm package `assay-gate` into dist/: the gate and the client, with no dependencies. It runs in this folder.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { bundleStandalone, licencesOf } from '../build/standalone.mjs';

const { version, license, engines } = JSON.parse(readFileSync('../../package.json', 'utf8'));
const manifest = {
  name: 'assay-gate',
  version,
  description: "Assay's CI gate and typed client",
  license,
  engines,
  type: 'module',
  bin: { assay: 'main.js' },
  types: './client/index.d.ts',
  exports: { '.': './client/index.js', './package.json': './package.json' },
};

rmSync('dist', { recursive: true, force: true });
// The `assay` command of the whole project takes index.js for its help.
const inlined = await bundleStandalone(['src/main.ts', 'src/index.ts'], 'dist');
cpSync('../client/dist', 'dist/client', { recursive: true });
cpSync('../../LICENSE', 'dist/LICENSE');
// The client is a part of the gate, so these cover its libraries too.
writeFileSync('dist/THIRD-PARTY-LICENSES', licencesOf(inlined));
writeFileSync('dist/package.json', `${JSON.stringify(manifest, null, 2)}\n`);
