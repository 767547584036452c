import { expect, test } from 'vitest';
import { describeAnswer } from './answer.ts';

const finding = (cve_id, risk_state, more) => ({ cve_id, risk_state, matched: { range: '<2.0' }, ...more });
const text = (result) => describeAnswer({ verdict: 'block', ...result }).join('\n');

test('the worst finding is the reason, and the safe version is the way out', () => {
  const worst = finding('CVE-2024-0002', 'critical', {
    actively_exploited: true,
    summary: 'Runs code.',
    conditions: [{ text: 'Only on Windows.' }],
    references: ['https://advisories.example/2'],
  });
  expect(text({ cves: [finding('CVE-2024-0001', 'low'), worst], fixed_version: '2.0', safe_version: '2.1' })).toContain(
    [
      'Why block:',
      '  CVE-2024-0002, exploited in the wild: Runs code. Only on Windows.',
      '  https://advisories.example/2',
      'Way out:',
      '  Move to 2.1, which has no known flaw. 2.0 fixes these, but has others.',
    ].join('\n'),
  );
});

test.each([
  ['a finding with no CVE and no fix', { advisories: [{ ...finding(), id: 'GHSA-a' }] }, /GHSA-a[^]*No fix is named/],
  [
    'findings of which only some have a fix',
    { cves: [finding('CVE-2024-0001', 'low', { fixed_version: '2.0' }), finding('CVE-2024-0002', 'low')] },
    /1 of 2 have a fix/,
  ],
  [
    'malware',
    { supply_chain: { compromised: true }, compromised_versions: ['5.6.1'] },
    /is malware[^]*Remove it.*Avoid these malicious versions: 5\.6\.1\./,
  ],
  ['a name that is all malware', { compromised_versions: ['*'] }, /Every version of this package is malware/],
  [
    'an unknown',
    { verdict: 'unknown', ecosystem: 'pypi', note: 'Ask again.' },
    /^Why unknown \(PyPI package\):\n +Ask again\.$/,
  ],
  ['what is unconfirmed', { verdict: 'allow', unconfirmed_cve_ids: [...'abcde'] }, /nor clear.*: a, b, c and 2 more/],
  [
    "a distribution's package",
    {
      ecosystem: 'debian',
      distribution: { release: '12', source_package: 'glibc', source_version: '2.36-9' },
      cves: [finding('CVE-2024-0001', 'low', { conditions: [{ text: 'There is no fix.' }] })],
    },
    /There is no fix[^]*Release: Debian 12\n +Source package: glibc 2\.36-9/,
  ],
  ['a stale pass', { verdict: 'allow', stale: true }, /No known vulnerability.*\n.*is stale/],
])('it explains %s', (_, result, expected) => expect(text(result)).toMatch(expected));

test("an advisory's text cannot steer the terminal", () => {
  expect(text({ cves: [finding('CVE-2024-0001', 'low', { summary: 'a\u001b[2Jb' })] })).not.toContain('\u001b');
});
