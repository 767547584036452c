// Builds the workspace in the current folder into dist/. The @assay packages are inlined and everything else stays an
// import, so a checkout, the npm tarball and the image all run the same files.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const thirdPartyStaysExternal = {
  name: 'external',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => (path.startsWith('@assay/') ? null : { external: true }));
  },
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: process.argv.slice(2).map((entry) => `./${entry}`),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [thirdPartyStaysExternal],
});
