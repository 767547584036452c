// Builds the workspace in the current folder into dist/. The @assay packages are inlined and everything else stays an
// import, so a checkout, the npm tarball and the image all run the same files.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** The gate has a bundle of its own, with its libraries in it, which the `assay` command loads from where it is. */
const GATE = { '@assay/cli': '../../cli/dist/index.js', '@assay/cli/main': '../../cli/dist/main.js' };

const thirdPartyStaysExternal = {
  name: 'external',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => {
      if (Object.hasOwn(GATE, path)) return { path: GATE[path], external: true };
      return path.startsWith('@assay/') ? null : { external: true };
    });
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
