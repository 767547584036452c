// Builds the client as it is published into dist/: one module, and its type declarations. It runs in this folder.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { bundleStandalone } from '../build/standalone.mjs';

// An import would first search all of its code for named exports.
const ts = createRequire(import.meta.url)('typescript');

rmSync('dist', { recursive: true, force: true });
await bundleStandalone(['src/index.ts'], 'dist');

for (const name of ['index', 'client', 'error', 'types']) {
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(`src/${name}.ts`, 'utf8'), {});
  if (diagnostics.length > 0) throw new Error(`src/${name}.ts: ${diagnostics[0].messageText}`);
  writeFileSync(`dist/${name}.d.ts`, outputText.replaceAll(".ts';", ".js';"));
}

const { outputFiles } = await build({
  entryPoints: ['src/declare-shapes.ts'],
  bundle: true,
  format: 'esm',
  write: false,
});
const { declareShapes } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
);
writeFileSync('dist/shapes.d.ts', declareShapes());
