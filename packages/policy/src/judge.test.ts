import { describe, expect, test } from 'vitest';
import { baselineOf, BaselineReport } from './baseline.ts';
import { judge } from './judge.ts';
import { API_POLICY, Policy } from './policy.ts';

const NOW = new Date('2030-06-15T12:00:00Z');
const CVE = 'CVE-2030-0001';

function flawed(detail = {}, result = {}, more = {}) {
  const cve = {
    ...{ cve_id: CVE, aliases: ['GHSA-aaaa-bbbb-cccc'], risk_state: 'high', cvss_score: 9.8, epss_score: 0.01 },
    ...{ actively_exploited: false, fixed_version: '2.0', matched: { record: 'GHSA-aaaa-bbbb-cccc' }, ...detail },
  };
  const whole = { supported: true, verdict: 'block', cve_ids: [CVE], cves: [cve], fixed_version: null, ...result };
  return { name: 'Some_Widget', version: '1.0', ecosystem: 'pypi', result: whole, ...more };
}
const supply_chain = { compromised: true, advisory_url: 'https://advisories.example/MAL-2030-1' };
const malware = flawed({}, { cve_ids: [], cves: [], supply_chain }, { development: true });
const severity = (thresholds) => Policy.parse({ preset: 'severity', thresholds });
const outcome = (checked, policy) => {
  const { verdict, rule } = judge(checked, policy, NOW);
  return `${verdict} ${rule ?? ''}`.trim();
};

describe('the severity preset', () => {
  const dev = { development: true };
  test.each([
    ['block cvss', flawed({ cvss_score: 9 })],
    ['warn below_threshold', flawed({ cvss_score: 8.9, epss_score: 0.099 })],
    ['block cvss_with_epss', flawed({ cvss_score: 7, epss_score: 0.1 })],
    ['warn below_threshold', flawed({ cvss_score: 6.9, epss_score: 0.9 })],
    ['warn below_threshold', flawed({ cvss_score: 8, epss_score: null })],
    ['warn development', flawed({}, {}, dev)],
    ['warn unfixed', flawed({ fixed_version: null })],
    ['block cvss', flawed({ fixed_version: null }, { fixed_version: '3.0' })],
    ['block cvss', flawed({ fixed_version: null, matched: { range: '<2.0' } }, { compromised_versions: ['2.0'] })],
    ['warn unfixed', flawed({ fixed_version: null, matched: { range: '<=1.5' } }, { compromised_versions: ['2.0'] })],
    ['block cvss', flawed({ fixed_version: undefined, aliases: undefined })],
    ['block cvss', flawed({ cvss_score: null, severity: 'critical' })],
    ['warn below_threshold', flawed({ conditions: [{ kind: 'unimportant' }] })],
    ['block kev', flawed({ actively_exploited: true, cvss_score: 4, fixed_version: null }, {}, dev)],
    ['block risk_state', flawed({}, { cves: null, risk_state: 'high' })],
    ['block malware', malware],
    ['warn look_alike', flawed({}, { verdict: 'warn', cve_ids: [], typosquat: { resembles: 'widget' } })],
    ['warn doubtful', flawed({}, { verdict: 'warn', cve_ids: [] })],
    ['unknown', flawed({}, { verdict: 'unknown', cve_ids: [] })],
    ['unknown', { name: 'a', version: '', result: null }],
  ])('gives %s (row %#)', (expected, checked) => expect(outcome(checked, severity())).toBe(expected));

  test.each([
    [{ cvss: 5 }, 'block cvss', flawed({ cvss_score: 5 })],
    [{ cvss: 10 }, 'warn below_threshold', flawed()],
    [{ cvss_with_epss: 4, epss: 0 }, 'block cvss_with_epss', flawed({ cvss_score: 4, epss_score: null })],
    [{ kev: false }, 'warn below_threshold', flawed({ actively_exploited: true, cvss_score: 4 })],
    [{ unfixed: true }, 'block cvss', flawed({ fixed_version: null })],
    [{ development: true }, 'block cvss', flawed({}, {}, dev)],
  ])('with %j gives %s', (thresholds, expected, checked) =>
    expect(outcome(checked, severity(thresholds))).toBe(expected),
  );
});

test("the exposure preset is the API's verdict, unless its threshold is moved", () => {
  const elevated = flawed({ risk_state: 'elevated' });
  expect(Policy.parse(null)).toEqual(API_POLICY);
  expect(outcome(flawed({ cvss_score: 5 }, {}, { development: true }), API_POLICY)).toBe('block risk_state');
  expect(outcome(elevated, API_POLICY)).toBe('warn below_threshold');
  expect(outcome(elevated, Policy.parse({ thresholds: { risk_state: 'elevated' } }))).toBe('block risk_state');
});

describe('an exception', () => {
  const excepting = (more) =>
    Policy.parse({
      exceptions: [{ id: CVE, package: 'some-widget', reason: 'Unused', expires: '2030-06-15', ...more }],
    });

  test.each([
    ['allow', {}],
    ['allow', { id: 'ghsa-AAAA-bbbb-cccc' }],
    ['allow', { id: '*' }],
    ['allow', { package: undefined }],
    ['allow', { package: 'some-*' }],
    ['allow', { version: '1.0.0' }],
    ['allow', { expires: '15 June 2030' }],
    ['allow', { expires: 20300615 }],
    ['block', { expires: '2030-06-14' }],
    ['block', { expires: '2030-06-15 11:00' }],
    ['block', { id: 'CVE-2030-0002' }],
    ['block', { package: 'widget' }],
    ['block', { package: 'some-widget*t' }],
    ['block', { version: '1.1' }],
  ])('gives %s with %j', (verdict, more) => expect(judge(flawed(), excepting(more), NOW).verdict).toBe(verdict));

  test('leaves the finding in the report, and does not make up for missing data', () => {
    expect(judge(flawed({}, { dataset: 'starter' }), excepting(), NOW)).toMatchObject({
      verdict: 'unknown',
      findings: [{ id: CVE, verdict: 'block', accepted: { reason: 'Unused', expires: '2030-06-15' } }],
    });
  });

  test.each([
    ['block', { id: '*' }],
    ['block', { id: '*', version: '1.0' }],
    ['block', { id: CVE, version: '1.0' }],
    ['block', { id: 'MAL-2030-1', package: '*' }],
    ['block', { id: 'MAL-2030-1', package: 'some-*' }],
    ['block', { id: 'MAL-2030-1', package: undefined }],
    ['block', { id: 'malware', version: '1.1' }],
    ['allow', { id: 'malware', version: '1.0' }],
    ['allow', { id: 'MAL-2030-1' }],
  ])('gives malware %s with %j', (verdict, more) => expect(judge(malware, excepting(more), NOW).verdict).toBe(verdict));
});

test('VEX does not accept malware', () => {
  const byVex = () => ({ by: 'vex', reason: 'not_affected', file: 'a.json' });
  expect([flawed(), malware].map((checked) => judge(checked, API_POLICY, NOW, byVex).verdict)).toEqual([
    'allow',
    'block',
  ]);
});

describe('a baseline', () => {
  const has = (then, now, policy = severity()) => {
    const row = { ...then, ...(policy && judge(then, policy, NOW)) };
    return baselineOf(BaselineReport.parse({ results: [row] })).has(now, judge(now, severity(), NOW).findings[0]);
  };
  const accepting = Policy.parse({ exceptions: [{ id: CVE, reason: 'Later', expires: '2031-01-01' }] });

  test.each([
    [
      true,
      'the same flaw in another version',
      () => has(flawed(), flawed({}, {}, { version: '1.5', name: 'some-widget' })),
    ],
    [
      true,
      'a flaw that has since got another id',
      () => has(flawed(), flawed({ cve_id: 'CVE-2030-0009' }, { cve_ids: ['CVE-2030-0009'] })),
    ],
    [true, 'a flaw in a report without findings', () => has(flawed(), flawed(), null)],
    [false, 'the flaw in another package', () => has(flawed(), flawed({}, {}, { name: 'other' }))],
    [false, 'a warning that now blocks', () => has(flawed({}, {}, { development: true }), flawed())],
    [false, 'a flaw whose exception is gone', () => has(flawed(), flawed(), accepting)],
    [false, 'malware', () => has(malware, malware)],
  ])('is %s for %s', (expected, _, run) => expect(run()).toBe(expected));
});
