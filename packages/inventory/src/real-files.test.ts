// Real lock files, beside the packages that osv-scanner finds in each.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sharedPath } from '@assay/testing';
import { describe, expect, test } from 'vitest';
import { mayList, readFound } from './found.ts';
import { readInventory } from './read.ts';

const FOLDER = sharedPath('lockfiles');
const EXPECTED = (FOLDER ? ['expected.json', 'expected-pylock.json'] : []).flatMap((name) =>
  Object.entries(JSON.parse(readFileSync(join(FOLDER, name), 'utf8'))),
);

const neighboursOf = (path) => ({
  read: (other) => (existsSync(join(dirname(path), other)) ? readFileSync(join(dirname(path), other)) : undefined),
  find: () => [],
});
const plain = (name) => name.toLowerCase().replace(/[-_.]+/g, '-');
const keyOf = (name, version) => `${plain(name)} ${version.replace(/^v/, '')}`;

describe.skipIf(!FOLDER)('real lock files', () => {
  test.each(EXPECTED)('%s', (file, theirs) => {
    const [path, bytes] = [join(FOLDER, file), readFileSync(join(FOLDER, file))];
    const { components, unchecked } = readInventory(bytes, file, neighboursOf(path));
    const ours = components.map(({ name, version }) => keyOf(name, version));
    const peer = theirs.map(([, name, version]) => keyOf(name, version));
    // The peer also lists own, git and local packages, and makes up a version of Go. It misses Pipenv's categories,
    // and in pnpm's version 6.1 the packages that have peers.
    const named = unchecked
      .filter(({ kind }) => ['own', 'git', 'path', 'url'].includes(kind))
      .map(({ name }) => plain(name));
    expect(peer.filter((key) => !ours.includes(key) && !named.includes(key.split(' ')[0]))).toEqual([]);
    if (!/categories|ofetch-v6/.test(file)) expect(ours.filter((key) => !peer.includes(key))).toEqual([]);

    const lines = bytes.toString().split('\n');
    const isElsewhere = ({ name, line }) =>
      name !== 'stdlib' && !plain(lines.slice(line - 1, line + 6).join()).includes(plain(name));
    expect(components.filter(isElsewhere).map(({ name }) => name)).toEqual([]);

    expect(mayList('pinned.lock', () => bytes.subarray(0, 16_384))).toBe(true);
    expect(readFound(bytes, 'pinned.lock', neighboursOf(path)).components.map(({ purl }) => purl)).toEqual(
      components.map(({ purl }) => purl),
    );
  });
});
