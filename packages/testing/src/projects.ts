// Projects to scan.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDir } from './paths.ts';

/** Writes files into a new folder, or into `root`, and returns that. What is neither text nor bytes is written as JSON. */
export function writeTree(files: Record<string, unknown>, root = scratchDir()): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return root;
}

type Versions = Record<string, string>;

/** A package-lock.json whose packages are all direct. */
export function npmLock(dependencies: Versions, devDependencies: Versions = {}) {
  const entries = (versions: Versions, more: object) =>
    Object.entries(versions).map(([name, version]) => [`node_modules/${name}`, { version, ...more }] as const);
  const packages = {
    '': { name: 'shop', dependencies, devDependencies },
    ...Object.fromEntries([...entries(dependencies, {}), ...entries(devDependencies, { dev: true })]),
  };
  return { name: 'shop', lockfileVersion: 3, packages };
}
