// Builds the gate into dist/. It runs in this folder.
import { rmSync, writeFileSync } from 'node:fs';
import { bundleStandalone, licencesOf } from '../build/standalone.mjs';

rmSync('dist', { recursive: true, force: true });
const inlined = await bundleStandalone(['src/main.ts', 'src/index.ts'], 'dist');
writeFileSync('dist/THIRD-PARTY-LICENSES', licencesOf(inlined));
