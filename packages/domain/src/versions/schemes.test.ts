import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sharedPath } from '../../../testing/src/paths.ts';
import { apkVersions as apk } from './apk.ts';
import { composerVersions as composer } from './composer.ts';
import { dpkgVersions as dpkg } from './dpkg.ts';
import { goVersions as go } from './go.ts';
import { compareKeys } from './key.ts';
import { mavenVersions as maven } from './maven.ts';
import { nugetVersions as nuget } from './nuget.ts';
import { rpmVersions as rpm } from './rpm.ts';
import { gemVersions as gem } from './rubygems.ts';

const SCHEMES = { maven, gem, nuget, composer, go, dpkg, apk, rpm };

function sign(a, b) {
  return a === null || b === null ? 'unreadable' : '<=>'[compareKeys(a, b) + 1];
}

function expectChain(read, chain) {
  const words = chain.split(' ');
  for (let i = 1; i < words.length; i += 2) {
    const [a, expected, b] = words.slice(i - 1, i + 2);
    expect(`${a} ${sign(read(a), read(b))} ${b}`).toBe(`${a} ${expected} ${b}`);
  }
}

test.each([
  ['maven', '2.0-alpha1 = 2.0a1 < 2.0-beta9 < 2.0.M1 < 2.0-rc1 = 2.0.CR1 < 2.0-SNAPSHOT < 2.0 = 2.0.0.RELEASE'],
  ['maven', '2.0.Final < 2.0-sp1 < 2.0-jre < 2.0.Final-redhat-1 < 2.0-1 < 2.0.0.1 < 2.0.1 = v2.0.1'],
  ['maven', 'Hoxton.RELEASE < Hoxton.SR1 < Hoxton.SR10 < r09 < v1-rev20200101-1.30.9 < 999.vff < 1234.v5678abcd'],
  ['maven', '0.0.0-2023-03-20T00-52-15 < 0.0.0-2023-03-20T01-49-44'],
  ['gem', '7.0.0.a < 7.0.0-foo = 7.0.0.pre.foo < 7.0.0.rc1 = 7.rc.1 < 7 = 7.0.0 < 7.0.0.1 < 7.0.3'],
  ['gem', '1.a.0.b < 1.a < 1.a.0.1 < 1.a.1 < 1.0-javascript < 1.0'],
  ['gem', '1.13.4 = 1.13.4-x86_64-linux = 1.13.4-java = 1.13.4-arm64-darwin = 1.13.4-x64-mingw-ucrt'],
  ['gem', '1.13.4 = 1.13.4-x86_64-linux-musl = 1.13.4-universal-darwin-20 = 1.13.4-mswin32 = 1.13.4-x86-mswin32-60'],
  ['gem', '1.14.0.rc1-aarch64-linux = 1.14.0.rc1'],
  ['nuget', '1.0-2 < 1.0-10 < 1.0-BETA = 1.0.0-beta < 1.0-beta.2 < 1.0 = 1.0.0.0+abc < 1.0.0.1 < 1.0.01'],
  ['composer', '2.4-dev < 2.4-ALPHA1 = 2.4a1 < 2.4-beta2 < 2.4-RC1 < 2.4 = v2.4.0.0 = 2.4.0-stable = 2.4.0+7'],
  ['composer', '2.4.6 < 2.4.6-p5 = 2.4.6-patch5 = 2.4.6-pl5 < 2.4.6-p10 < 2.4.6.1'],
  ['go', 'v0.0.0-20200622213623-75b288015ac9 < 0.0.0-20201216223049-8b5274cf687f < v0.1.0 = 0.1.0+incompatible'],
  ['go', 'go1.20 = 1.20 = 1.20.0 < 1.21.0-0 < go1.21beta1 < go1.21rc2 = 1.21rc2 = 1.21.0-rc.2 = go1.21.0-rc.2'],
  ['go', '1.21.2-bigcorp < 1.21.2 = go1.21.2 = go1.21.2-bigcorp = go1.21.2-X:nocoverageredesign'],
  ['dpkg', '1.0~~ < 1.0~rc1 < 1.0 = 0:1.00-0 < 1.0-1~deb12u1 < 1.0-1 < 1.0-1ubuntu1 < 1.0-1+deb12u1 < 1.0a < 1:0.1'],
  ['apk', '1.1_alpha < 1.1_rc2 < 1.1 < 1.1-r6 < 1.1-r15 < 1.1_git20240101 < 1.1_p1 < 1.1k-r0 < 1.1l < 1.1.0'],
  ['apk', '0 < 1.02 < 1.1 < 1.9.5-r0 < 1.9.5p2-r0 < 1.10'],
  ['rpm', 'B.02.19.2-6.el8 < 1.0~rc1 < 1.0 < 1.0-1 = 0:1_0-01 < 1.0-1.el9 < 1.0-1.el9_2 < 1.0^git1 < 1.0a < 1:0.1'],
])('%s: %s', (name, chain) => expectChain(SCHEMES[name].parse, chain));

test.each([
  ['go', '3.0-beta1 < 3.0.0'],
  ['nuget', '1.0beta < 1.0 < 1.0.0.0.1'],
  ['composer', '2.1.0-dev1 < 2.1.0'],
  ['apk', '0 < 0.8.21.r2 = 0.8.21-r2'],
  ['dpkg', '0 < 0.1'],
  ['rpm', '0 < 0.1'],
])('%s bounds: %s', (name, chain) => expectChain(SCHEMES[name].bound, chain));

test('a Composer range that starts at a series takes in its pre-releases', () => {
  const within = (from, version) => composer.floor(from) <= composer.parse(version);
  expect(['4.6.99-p1', '4.7.0-dev', '4.7.0-beta1', '4.7.0'].map((version) => within('4.7', version))).toEqual([
    false,
    true,
    true,
    true,
  ]);
  expect([within('4.7.0', '4.7.0-beta1'), within('4.7-rc1', '4.7.0-beta1')]).toEqual([false, false]);
});

test('a Go toolchain may name its experiments', () => {
  expect(go.parse('go1.21.2 X:boringcrypto,arenas')).toBe(go.bound('1.21.2'));
});

describe.each(Object.entries(SCHEMES))('%s', (_, scheme) => {
  test('refuses what is not one exact version', () => {
    const texts = [
      ...['', ' ', 'latest', 'LATEST', 'RELEASE', 'latest.release', 'UNKNOWN', 'unspecified', '(devel)', '${x}'],
      ...['*', '>= 1', '>=1.0.0', '[1.0,2.0)', '[1.0]', '1.+', '1.x', '1.2.X', '1.2.*', '^1.2', '~1.2', '~> 1.2'],
      ...['dev-master', '2.x-dev', '3f9a1bc', 'deadbeef', '75b288015ac9'.repeat(3), '1.0.0 2.0.0', '1.0.0\0'],
    ];
    expect(texts.filter((text) => scheme.parse(text) !== null)).toEqual([]);
  });

  test('is quick on long text', () => {
    for (const unit of ['1', '1.', '1-', 'a', '_p', ' ']) {
      for (const read of [scheme.parse, scheme.bound]) expect(read(`1${unit.repeat(200_000)}!`)).toBeNull();
    }
  });

  test('orders plain releases by their numbers', () => {
    const release = fc.array(fc.nat(12), { minLength: 3, maxLength: 3 });
    const property = fc.property(release, release, (a, b) => {
      const difference = a.map((number, i) => number - b[i]).find(Boolean) ?? 0;
      expect(sign(scheme.parse(a.join('.')), scheme.parse(` ${b.join('.')}\n`))).toBe('<=>'[Math.sign(difference) + 1]);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('gives usable keys, and reads every version as a bound too', () => {
    const piece = fc.constantFrom(...'0 1 20 . . - - _ ~ ^ + : a rc p -r final é \0 \uffff'.split(' '));
    const property = fc.property(
      fc.constantFrom('', '1', '1.2.3'),
      fc.array(piece, { maxLength: 6 }),
      (start, rest) => {
        const text = start + rest.join('');
        const key = scheme.bound(text);
        expect([null, key]).toContain(scheme.parse(text));
        expect(scheme.ceiling(text)).toBe(key);
        if (key !== null) expect(key >= '\u0002' && key < '\uffff' && !key.includes('\0')).toBe(true);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe.skipIf(!sharedPath('vectors'))('public vectors, when the shared folder is there', () => {
  const read = (path) => (sharedPath(`vectors/${path}`) ? readFileSync(sharedPath(`vectors/${path}`), 'utf8') : '');

  function comparisons(file) {
    const lines = ['', '-generated'].flatMap((end) => read(`version-order/${file}-versions${end}.txt`).split('\n'));
    const { tests = [] } = JSON.parse(read(`vers/${file}_version_cmp_test.json`) || '{}');
    return [
      ...lines.filter((line) => line.trim() && !/^(#|\/\/)/.test(line)).map((line) => line.split(' ')),
      ...tests.map(({ input, expected_output: output }) =>
        output === true ? [input.versions[0], '=', input.versions[1]] : [output[0], '<', output[1]],
      ),
    ];
  }

  const KINDS = {
    maven: { 'a dot before a word': /\d\.[a-z]/i },
    composer: {
      'a placeholder': /#/,
      stable: /-stable/,
      capitals: /ALPHA|BETA/,
      padding: /(^| )v?\d+(\.\d+)?[ -]|\.0$/,
    },
  };

  test.each([
    ['maven', 'maven', 15_831, { 'a dot before a word': 24 }],
    ['gem', 'rubygems', 4123, {}],
    ['nuget', 'nuget', 35, {}],
    ['composer', 'packagist', 10_725, { 'a placeholder': 1, stable: 1, capitals: 3, padding: 7 }],
    ['go', 'semver', 86, {}],
    ['dpkg', 'debian', 14_472, {}],
    ['apk', 'alpine', 15_473, {}],
    ['rpm', 'redhat', 165, {}],
  ])('%s', (name, file, count, expected) => {
    const { bound } = SCHEMES[name];
    const rows = comparisons(file);
    const departures = {};
    for (const row of rows.filter(([a, wanted, b]) => sign(bound(a), bound(b)) !== wanted)) {
      const line = row.join(' ');
      const kind = Object.entries(KINDS[name] ?? {}).find(([, form]) => form.test(line))?.[0] ?? line;
      departures[kind] = (departures[kind] ?? 0) + 1;
    }
    expect(rows.length).toBe(count);
    expect(departures).toEqual(expected);
  });
});
