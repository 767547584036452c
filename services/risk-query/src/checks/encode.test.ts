import { check, compilePackageData } from '@assay/domain';
import fc from 'fast-check';
import { test } from 'vitest';
import { cachedAssess } from './assessment-cache.ts';
import { encode } from './encode.ts';

const TIME = '2025-01-01T00:00:00.000Z';
const freshness = { npm: { lastUpdated: TIME, staleAtMs: 0 } };
const target = { key: 'npm:widget', ecosystem: 'npm' };
const records = {
  entries: [{ facts: { id: 'GHSA-a', source: 'ghsa', aliases: ['CVE-2024-0001'] }, spans: [{ fixed: '2.0.0' }] }],
  claims: [{ source: 'test', statements: [{ versions: ['1.5.0'], spans: [], details: { ingested_at: TIME } }] }],
  nvd: [],
};
const data = compilePackageData(target, [records], { exploited: () => false, epss: () => undefined });

function resultOf({ name, version, includeCves = false, starter = false }) {
  const candidate = {
    target,
    incomplete: starter,
    ecosystem: 'npm',
    alsoIn: [],
    rank: 0,
    lookAlike: null,
    suggestions: ['a:b'],
  };
  const context = {
    dataset: { starter, freshness, servedSince: TIME },
    now: new Date(TIME),
    assessSegment: cachedAssess,
  };
  return check({ name, version, scope: null, includeCves }, [{ candidate, data }], context);
}

test('encoding equals JSON.stringify, also for results that share an assessment (seeded)', () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }), fc.stringMatching(/^[\w@/.-]*["\\\n]?$/));
  const version = fc.oneof(fc.constantFrom('1.0.0', '1.1.0', '1.5.0', '2.0.0', '3.0.0'), text);
  const request = fc.record({ name: text, version, includeCves: fc.boolean(), starter: fc.boolean() });
  fc.assert(
    fc.property(request.map(resultOf), (result) => encode(result) === JSON.stringify(result)),
    { seed: 1, numRuns: 1000 },
  );
});
