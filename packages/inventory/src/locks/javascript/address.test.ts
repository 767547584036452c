import { expect, test } from 'vitest';
import { identify } from './address.ts';

const CLAIM = { name: 'claimed', version: '9.0.0' };
const HOST = 'https://registry.example';

test.each([
  [`${HOST}/a/-/a-1.0.0.tgz`, 'a', '1.0.0'],
  [`${HOST}/a-2/-/a-2-1.0.0-rc.1.tgz#0123abc`, 'a-2', '1.0.0-rc.1'],
  [`${HOST}/@s/a/-/a-1.0.0.tgz`, '@s/a', '1.0.0'],
  [`${HOST}/%40s%2Fa/-/a-1.0.0.tgz`, '@s/a', '1.0.0'],
  [`${HOST}/api/npm/all/@s/a/-/@s/a-1.0.0.tgz`, '@s/a', '1.0.0'],
  [`${HOST}/feed@Local/npm/registry/a/-/a-1.0.0.tgz`, 'a', '1.0.0'],
  [`${HOST}/@s/a/download/@s/a-1.0.0.tgz?cache=0&other=${HOST}/b/-/b-2.0.0.tgz`, '@s/a', '1.0.0'],
  [`${HOST}/@s/a/-/1.0.0/a-1.0.0.tgz`, '@s/a', '1.0.0'],
  [`${HOST}/download/@s/a/1.0.0/0123abc`, '@s/a', '1.0.0'],
  [`${HOST}/a/-/a-1.0001.00beta.tgz`, 'a', '1.1.0-beta'],
  ['a/-/a-1.0.0.tgz', 'a', '1.0.0'],
])('%s names %s %s', (address, name, version) => expect(identify(CLAIM, address)).toEqual({ name, version }));

test.each([
  ['git+ssh://git@code.example/team/a.git#0123abc', 'git'],
  ['github:team/a', 'git'],
  ['https://code.example/team/a.git#commit=0123abc', 'git'],
  [`https://code.example/team/a/tar.gz/${'a'.repeat(40)}`, 'git'],
  ['file:vendor/a/-/a-1.0.0.tgz', 'path'],
  ['../a', 'path'],
  ['https://code.example/team/claimed/releases/download/v9.0.0/claimed-9.0.0.tgz', 'url'],
  ['https://code.example/team/claimed/-/archive/9.0.0/claimed-9.0.0.tar.gz', 'url'],
  ['https://files.example/100%/claimed-9.0.0.tgz', 'url'],
])('%s is not a registry, but %s', (address, origin) => expect(identify(CLAIM, address)).toEqual({ ...CLAIM, origin }));

test.each([
  [`${HOST}/~/11/claimed/9.0.0.tgz`, undefined],
  ['claimed-9.0.0.tgz#0123abc', undefined],
  ['https://files.example/other.tgz', 'url'],
])('a range that led to %s has the origin %s', (address, origin) =>
  expect(identify(CLAIM, address, true)).toEqual({ ...CLAIM, origin }),
);
