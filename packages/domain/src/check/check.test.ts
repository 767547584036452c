import { CheckResult } from '@assay/api';
import { describe, expect, test } from 'vitest';
import { perEcosystem } from '../ecosystems/index.ts';
import { applyToClaim } from '../incidents/claim.ts';
import { readCompromise } from '../incidents/event.ts';
import { buildNameIndex } from '../names/integrity/name-index.ts';
import { ProductNames } from '../names/namesakes.ts';
import { splitSubject } from '../names/packages.ts';
import { check } from './check.ts';
import { evaluate } from './evaluate.ts';
import { judge } from './judge.ts';
import { compilePackageData, subjectsOf } from './package-data.ts';
import { resolve } from './resolve.ts';

const NOW = new Date('2025-06-01T00:00:00Z');
const INGESTED_AT = '2025-01-01T00:00:00.000Z';
const FRESH = { lastUpdated: INGESTED_AT, staleAtMs: Infinity };

const advisory = (id, label, fixed, aliases = []) => ({
  facts: { id, source: 'ghsa', label, aliases },
  spans: [{ fixed }],
});

const ADVISORIES = {
  'npm:widget': [advisory('GHSA-high', 'high', '2.0.0', ['CVE-2024-0001']), advisory('GHSA-low', 'low', '3.0.0')],
  'npm:JSONWidget': [advisory('GHSA-capitals', 'high', '2.0.0')],
  'npm:twin': [advisory('GHSA-twin-npm', 'low', '9.0.0')],
  'pypi:twin': [advisory('GHSA-twin-pypi', 'high', '2')],
  'pypi:widget': [advisory('GHSA-other', 'high', '9')],
  'pypi:redis': [advisory('GHSA-client', 'high', '9')],
  'cpe:acme:server': [{ facts: { id: 'CVE-2024-0002', source: 'nvd' }, spans: [{ fixed: '5' }] }],
};
const MALWARE = { 'npm:widget': ['3.0.0'], 'npm:dropper': ['*'], 'pypi:express': ['6.6.6'] };
const POPULAR = { npm: ['express', 'typescript', 'widget'], pypi: ['requests'] };

function catalogOf({ starter = false, loaded = true, existing = [] } = {}) {
  const subjects = new Map(Object.keys(ADVISORIES).map((subject) => [subject, 'advisories']));
  for (const subject of Object.keys(MALWARE)) subjects.set(subject, subjects.has(subject) ? 'both' : 'incidents');
  const registries = perEcosystem((id) => ({
    popular: new Map(POPULAR[id]?.map((name, position) => [name, position])),
    lookAlikes: buildNameIndex(id, POPULAR[id] ?? []),
    exists: (name) => existing.includes(name),
    capitalised: new Map(id === 'npm' ? [['jsonwidget', 'JSONWidget']] : []),
  }));
  return {
    subjects,
    productNames: new ProductNames(),
    registries,
    dataset: { starter, advisoriesLoaded: perEcosystem(() => loaded) },
  };
}

function recordsOf(subject) {
  const [ecosystem, name] = splitSubject(subject);
  const versions = MALWARE[subject];
  const event = versions && readCompromise({ ecosystem, package: name, source: 'test', versions });
  const claims = event ? [applyToClaim(undefined, true, event, INGESTED_AT)] : [];
  return { entries: ADVISORIES[subject] ?? [], claims, nvd: [] };
}

const NO_SIGNALS = { exploited: () => false, epss: () => undefined };
const dataOf = ({ target }) => target && compilePackageData(target, subjectsOf(target).map(recordsOf), NO_SIGNALS);
const candidates = (name, scope = null, options) => resolve({ name, scope }, catalogOf(options));

function evaluation(name, version, options) {
  const [candidate] = candidates(name, 'npm', options);
  return evaluate(candidate, version, dataOf(candidate));
}

function result(name, version, { scope = null, includeCves = false, servedSince = INGESTED_AT, ...options } = {}) {
  const loaded = candidates(name, scope, options).map((candidate) => ({ candidate, data: dataOf(candidate) }));
  const dataset = {
    starter: options.starter ?? false,
    freshness: { product: FRESH, npm: FRESH, pypi: FRESH },
    servedSince,
  };
  return check({ name, version, scope, includeCves }, loaded, { dataset, now: NOW, behind: options.behind });
}

test.each([
  ['widget', '3.0.1', 'allow', 'unknown'],
  ['acme:server', '5', 'allow', 'unknown'],
  ['widget', '2.0.0', 'warn', 'warn'],
  ['widget', '3.0.0', 'block', 'block'],
])('%s %s is %s, and %s while events are waiting', (name, version, current, behind) => {
  const scope = name === 'widget' ? 'npm' : null;
  const late = result(name, version, { scope, behind: true });
  expect([result(name, version, { scope }).verdict, late.verdict]).toEqual([current, behind]);
  expect(/behind/.test(late.note)).toBe(current === 'allow');
});

describe('resolve', () => {
  test.each([
    ['widget', null, ['npm:widget', 'pypi:widget']],
    ['widget', 'pypi', ['pypi:widget']],
    [' Widget ', 'pypi', ['pypi:widget']],
    ['express', null, ['npm:express', 'pypi:express']],
    ['jsonwidget', 'npm', ['npm:JSONWidget']],
    ['Acme:Server', null, ['product:acme:server']],
    ['redis', 'pypi', ['pypi:redis']],
    ['widget', 'product', [undefined]],
    ['no-such-name', null, [undefined]],
  ])('%j in %s means %j', (name, scope, keys) => {
    expect(candidates(name, scope).map(({ target }) => target?.key)).toEqual(keys);
  });

  test('a product without data is not answered by a package of the same name', () => {
    expect(candidates('redis')).toMatchObject([{ target: undefined, ecosystem: null, alsoIn: ['pypi'] }]);
  });

  test('a name in lower case that exists is not taken for the one with capitals', () => {
    expect(candidates('jsonwidget', 'npm', { existing: ['jsonwidget'] })[0].target).toBeUndefined();
  });

  test.each([
    ['widget', {}, { target: { key: 'npm:widget' }, incomplete: false }],
    ['widget', { starter: true }, { target: { key: 'npm:widget' }, incomplete: true }],
    ['dropper', { loaded: false }, { target: { key: 'npm:dropper' }, incomplete: true }],
    ['express', { loaded: false }, { target: undefined }],
  ])('%s with the dataset %j is %j', (name, options, expected) => {
    expect(candidates(name, 'npm', options)).toMatchObject([expected]);
  });

  test('a misspelling has a look-alike, and the popular name has none', () => {
    expect(candidates('typescirpt')[0].lookAlike).toMatchObject({ resembles: 'typescript', ecosystem: 'npm' });
    expect(candidates('typescript')[0].lookAlike).toBeNull();
  });
});

describe('evaluate', () => {
  test.each([
    ['1.0.0', ['CVE-2024-0001', 'GHSA-low']],
    ['2.0.0', ['GHSA-low']],
    ['3.1.0', []],
  ])('widget %s has the findings %j', (version, ids) => {
    const { coverage, assessment } = evaluation('widget', version);
    expect([coverage, assessment.findings().map(({ vulnerability }) => vulnerability.id)]).toEqual(['full', ids]);
  });

  test.each([
    ['widget', 'latest', {}, { coverage: 'none', reason: 'unrecognized_version', note: expect.any(String) }],
    ['no-such-name', '1.0.0', {}, { coverage: 'none', reason: 'unknown_product' }],
    ['widget', '3.1.0', { starter: true }, { coverage: 'partial' }],
    ['dropper', 'latest', {}, { coverage: 'full', incident: { compromised: true } }],
  ])('%s %s with the dataset %j', (name, version, options, expected) => {
    expect(evaluation(name, version, options)).toMatchObject(expected);
  });

  test('a fix that is malware is not offered', () => {
    expect(evaluation('widget', '2.0.0').assessment.risk).toMatchObject({ fixed_version: null, safe_version: null });
  });
});

describe('judge', () => {
  test.each([
    ['widget', '3.0.0', {}, 'block', 'malware'],
    ['widget', '1.0.0', {}, 'block', 'severe_finding'],
    ['widget', '1.0.0', { starter: true }, 'block', 'severe_finding'],
    ['typescirpt', '1.0.0', {}, 'warn', 'look_alike'],
    ['widget', '2.0.0', {}, 'warn', 'mild_finding'],
    ['widget', '3.1.0', { starter: true }, 'unknown', 'not_covered'],
    ['widget', 'latest', {}, 'unknown', 'not_covered'],
    ['no-such-name', '1.0.0', {}, 'unknown', 'not_covered'],
    ['widget', '3.1.0', {}, 'allow', 'clear'],
  ])('%s %s with the dataset %j is %s by %s', (name, version, options, verdict, rule) => {
    expect(judge(evaluation(name, version, options))).toEqual({ verdict, rule });
  });
});

describe('a name in two registries', () => {
  test.each([
    ['the one where it is popular', 'widget', '3.1.0', 'npm', 'allow'],
    ['the one where an incident lists the version', 'express', '6.6.6', 'pypi', 'block'],
    ['the popular one for other versions', 'express', '6.6.7', 'npm', 'allow'],
    ['the worse one, when neither is popular', 'twin', '1.0.0', 'pypi', 'block'],
    ['the worse one for that version', 'twin', '3.0.0', 'npm', 'warn'],
    ['the one that can read the version', 'twin', '3.0.post1', 'pypi', 'allow'],
  ])('is answered by %s', (_, name, version, ecosystem, verdict) => {
    expect(result(name, version)).toMatchObject({
      ecosystem,
      verdict,
      also_in: [ecosystem === 'npm' ? 'pypi' : 'npm'],
    });
  });
});

describe('the result', () => {
  test.each([
    ['widget', '1.0.0', { includeCves: true }],
    ['widget', '3.0.0', { starter: true }],
    ['widget', 'latest', {}],
    ['acme:server', '4', {}],
    ['typescirpt', '1.0.0', {}],
  ])('for %s %s with %j fits the schema of the API', (name, version, options) => {
    const json = JSON.parse(JSON.stringify(result(name, version, options)));
    expect(CheckResult.parse(json)).toEqual(json);
  });

  test('has the CVEs only when they are asked for', () => {
    expect(result('widget', '1.0.0').cves).toBeNull();
    expect(result('widget', '1.0.0', { includeCves: true }).cves).toMatchObject([{ cve_id: 'CVE-2024-0001' }]);
  });

  test('does not say that an incident was served before the service could answer', () => {
    const servedSince = '2025-02-01T00:00:00.000Z';
    expect(result('widget', '3.0.0', { servedSince }).supply_chain).toMatchObject({
      ingested_at: INGESTED_AT,
      first_served_at: servedSince,
    });
  });
});
