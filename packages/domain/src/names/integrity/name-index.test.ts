import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildNameIndex } from './name-index.ts';

const POPULAR = {
  npm: `lodash react preact express commander cross-env jscodeshift mongoose uglify-js react-router-dom @babel/core
    @azure/core-client @azure/core-auth @types/left-pad eslint-plugin-unused-imports JSONStream base64-to-blob
    ms`.split(/\s+/),
  pypi: 'requests numpy urllib3 colorama python-dateutil matplotlib scikit-learn django flask'.split(' '),
};
const INDEX = { npm: buildNameIndex('npm', POPULAR.npm), pypi: buildNameIndex('pypi', POPULAR.pypi) };

test.each([
  ['pypi', 'reqeusts', 'requests', 'neighbouring letters swapped'],
  ['npm', 'lodahs', 'lodash', 'a swap at the end'],
  ['npm', 'uglyfi-js', 'uglify-js', 'letters swapped across another'],
  ['npm', 'cmmoander', 'commander', 'a letter moved'],
  ['npm', 'expresss', 'express', 'a letter repeated'],
  ['pypi', 'djngo', 'django', 'a letter left out'],
  ['pypi', 'matplotli', 'matplotlib', 'the last letter left out'],
  ['pypi', 'numoy', 'numpy', 'the key next door'],
  ['npm', 'commqnder', 'commander', 'one bit flipped'],
  ['pypi', 'colourema', 'colorama', 'two edits that keep the sound'],
  ['pypi', 'requesttss', 'requests', 'two letters repeated'],
  ['npm', 'react-router-dom-v6', 'react-router-dom', 'a version added'],
  ['npm', 'crossenv', 'cross-env', 'a separator dropped'],
  ['npm', 'cross_env', 'cross-env', 'npm tells separators apart'],
  ['npm', 'Lodash', 'lodash', 'npm tells cases apart'],
  ['npm', 'jsonstream', 'JSONStream', 'the popular name may be the one with capitals'],
  ['pypi', 'c0l0rama', 'colorama', 'digits for letters, twice'],
  ['npm', 'cornrnander', 'commander', 'two letters that read as one'],
  ['npm', 'l\u043ed\u0430sh', 'lodash', 'Cyrillic vowels'],
  ['npm', 'lod\u200bash', 'lodash', 'an invisible character'],
  ['npm', '\uff4ds', 'ms', 'a homoglyph counts in the shortest name'],
  ['pypi', 'python-requests', 'requests', 'a language prefix'],
  ['npm', 'express-js', 'express', 'a language suffix'],
  ['pypi', 'dateutil-python', 'python-dateutil', 'an affix moved'],
  ['pypi', 'dateutil', 'python-dateutil', 'an affix dropped'],
  ['pypi', 'learn-scikit', 'scikit-learn', 'words reordered'],
  ['npm', 'babel-core', '@babel/core', 'a scope flattened'],
  ['npm', 'core-client', '@azure/core-client', 'a scope dropped'],
  ['npm', 'bablecore', '@babel/core', 'a scope flattened and misspelt'],
  ['npm', '@bable/core', '@babel/core', 'a scope misspelt'],
])('%s %s imitates %s: %s', (ecosystem, name, resembles) => {
  expect(INDEX[ecosystem].inspect(name)).toEqual({
    detected: true,
    kind: 'typosquat',
    resembles,
    likely_intended: [],
    confidence: expect.any(Number),
    ecosystem,
  });
});

test.each([
  ['react-codeshift', {}, ['jscodeshift', 'react'], 'a name joined to the stem of another'],
  ['unused-imports', {}, ['eslint-plugin-unused-imports'], 'a plugin prefix dropped'],
  ['express-mongoose', { exists: false }, ['mongoose', 'express'], 'two whole names, and no such package'],
])('%s with %j is invented from %j: %s', (name, context, intended) => {
  expect(INDEX.npm.inspect(name, context)).toMatchObject({
    kind: 'hallucination',
    resembles: intended[0],
    likely_intended: intended,
  });
});

test.each([
  ['npm', 'preact', { knownMalware: true }, 'a popular name is never flagged'],
  ['npm', 'left-pad', {}, 'types describe a real package'],
  ['npm', 'express-mongoose', {}, 'honest add-ons join two names too'],
  ['pypi', 'django-storages', {}, 'one more word makes an add-on'],
  ['npm', '@someone/lodash', {}, 'a scoped fork says whose it is'],
  ['npm', 'blob-to-base64', {}, 'the opposite conversion'],
  ['npm', 'qs', {}, 'very short names are all near each other'],
  ['npm', 'react-codeshift', { exists: true }, 'a name that exists is not invented'],
  ['npm', '', {}, 'nothing to compare'],
  ['npm', '@/-._', {}, 'only separators'],
])('%s %j with %j is left alone: %s', (ecosystem, name, context) => {
  expect(INDEX[ecosystem].inspect(name, context)).toBeNull();
});

test('a name that normalisation makes far longer is left alone', () => {
  expect(INDEX.npm.inspect('\ufdfa'.repeat(256))).toBeNull();
});

describe('confidence', () => {
  const behind = (count) => [...Array.from({ length: count }, (_, at) => `filler-${at}`), 'lodash'];
  const confidence = (popular, name, context) => buildNameIndex('npm', popular).inspect(name, context)?.confidence ?? 0;

  test('falls with the rank of the target', () => {
    expect(confidence(behind(5000), 'lodahs')).toBeLessThan(confidence(behind(0), 'lodahs'));
  });

  test('does not depend on how many names follow the target', () => {
    expect(confidence(['lodash'], 'lodash-js')).toBeGreaterThan(0.5);
    expect(confidence(behind(5000).reverse(), 'lodash-js')).toBe(confidence(['lodash'], 'lodash-js'));
  });

  test('is lower for a name that exists and higher for one that does not', () => {
    const [exists, unknown, missing] = [true, undefined, false].map((exists) =>
      confidence(behind(1000), 'lodaxh', { exists }),
    );
    expect(exists).toBeLessThan(unknown);
    expect(unknown).toBeLessThan(missing);
  });

  test('is lower inside the scope of the target, where only its owner can publish', () => {
    expect(confidence(['@babel/core'], '@babel/care')).toBeLessThan(confidence(['@babel/core'], '@bebel/core'));
  });

  test('needs less evidence for known malware', () => {
    expect(INDEX.npm.inspect('@someone/lodash', { knownMalware: true })?.resembles).toBe('lodash');
  });

  test('calls published malware under a made-up name a typosquat', () => {
    expect(INDEX.npm.inspect('unused-imports', { exists: true, knownMalware: true })).toMatchObject({
      kind: 'typosquat',
      likely_intended: [],
    });
  });
});

test('any list and name give null or a well-formed finding, and never one for a popular name', () => {
  const crowded = fc.string({ unit: fc.constantFrom('a', 'b', 'js', 'py', '-', '@', '/', 'A', '0'), maxLength: 8 });
  const names = fc.oneof(crowded, crowded, fc.string({ unit: 'binary', maxLength: 256, size: 'max' }));
  const contexts = fc.record({ exists: fc.boolean(), knownMalware: fc.boolean() }, { requiredKeys: [] });
  fc.assert(
    fc.property(
      fc.constantFrom('npm', 'pypi'),
      fc.array(names),
      names,
      contexts,
      (ecosystem, popular, name, context) => {
        const index = buildNameIndex(ecosystem, popular);
        for (const known of popular) expect(index.inspect(known, context)).toBeNull();
        const found = index.inspect(name, context);
        if (found === null) return;
        expect(popular).toContain(found.resembles);
        expect(found.confidence).toBeGreaterThanOrEqual(0.5);
        expect(found.confidence).toBeLessThanOrEqual(1);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
