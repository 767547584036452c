import { describe, expect, test } from 'vitest';
import { vexSchemaFor } from './index.ts';
import { statementFor } from './match.ts';
import { isInRange } from './vers.ts';

const FINDING = { id: 'CVE-2030-0001', aliases: ['GHSA-aaaa-bbbb-cccc'] };
const PURL = 'pkg:npm/%40acme/widget@1.2.0';
const PACKAGE = { name: '@acme/widget', version: '1.2.0', ecosystem: 'npm', purl: PURL, bom_ref: 'ref-1' };
const HOLDER = { projects: [{ name: 'shop', version: '3.0.0', purl: 'pkg:npm/shop@3.0.0' }], serial: 'urn:uuid:abc' };

const clears = (document) =>
  statementFor(vexSchemaFor(document).parse(document), FINDING, PACKAGE, HOLDER)?.clears ?? false;

describe('OpenVEX', () => {
  const about = (product, more) => ({
    vulnerability: { name: FINDING.id },
    products: [product],
    status: 'not_affected',
    ...more,
  });
  const within = (id) => ({ '@id': id, subcomponents: [{ '@id': 'pkg:npm/@acme/widget' }] });

  test.each([
    [true, 'the package', about({ '@id': PURL })],
    [true, 'any version of it', about({ identifiers: { purl: 'pkg:npm/@acme/widget' } })],
    [true, 'the first version of the format', about(PURL, { vulnerability: FINDING.id, status: 'fixed' })],
    [true, 'an alias', about(PURL, { vulnerability: { name: 'ghsa-aaaa-bbbb-cccc' } })],
    [true, 'the package in this project', about(within('pkg:npm/shop'))],
    [true, "the package in this project's image", about(within('pkg:oci/shop'))],
    [true, 'the whole project', about('pkg:npm/shop@3.0.0')],
    [false, 'the package in another product', about(within('pkg:npm/other'))],
    [false, "the package in another registry's namesake", about(within('pkg:pypi/shop'))],
    [false, 'another version of the project', about(within('pkg:npm/shop@2.0.0'))],
    [false, 'another package in this project', about({ '@id': 'pkg:npm/shop', subcomponents: ['pkg:npm/widget'] })],
    [false, 'another version', about('pkg:npm/@acme/widget@1.2.1')],
    [false, 'another flaw', about(PURL, { vulnerability: { name: 'CVE-2030-0002' } })],
    [false, 'no product', about(PURL, { products: undefined })],
    [false, 'an open question', about(PURL, { status: 'under_investigation' })],
  ])('clears is %s for %s', (expected, _, statement) => expect(clears({ statements: [statement] })).toBe(expected));

  test('the latest statement holds, wherever it stands', () => {
    const affected = (timestamp) => about(PURL, { status: 'affected', timestamp });
    const timestamp = '2030-02-01T00:00:00Z';
    expect(clears({ timestamp, statements: [affected('2030-03-01 10:00:00 UTC'), about(PURL)] })).toBe(false);
    expect(clears({ timestamp, statements: [about(PURL), affected('2030-01-01T00:00:00Z')] })).toBe(true);
  });

  test('a misspelt status is an error', () =>
    expect(() => clears({ statements: [about(PURL, { status: 'not-affected' })] })).toThrow('status'));
});

test.each([
  [true, { ref: 'own' }],
  [true, { ref: 'top' }],
  [true, { ref: 'ref-1' }],
  [true, { ref: 'urn:cdx:abc/1#ref-1' }],
  [true, { ref: `urn:cdx:other/1#${PURL}` }],
  [true, { ref: 'pkg:npm/@acme/widget', versions: [{ range: 'vers:npm/>=1.0.0|<2.0.0', status: 'unaffected' }] }],
  [
    false,
    {
      ref: 'pkg:npm/@acme/widget',
      versions: [
        { version: '1.2.0', status: 'affected' },
        { version: '2.0.0', status: 'unaffected' },
      ],
    },
  ],
  [false, { ref: 'urn:cdx:other/1#ref-1' }],
  [false, { ref: 'stranger' }],
  [false, { ref: 'own' }, 'in_triage'],
])('CycloneDX: clears is %s for %j', (expected, affected, state = 'false_positive') => {
  const document = {
    bomFormat: 'CycloneDX',
    metadata: { component: { 'bom-ref': 'top', name: 'Shop', version: '3.0.0' } },
    components: [{ 'bom-ref': 'stranger', name: 'other', components: [{ 'bom-ref': 'own', purl: PURL }] }],
    vulnerabilities: [{ id: FINDING.id, analysis: { state }, affects: [affected] }],
  };
  expect(clears(document)).toBe(expected);
});

test.each([
  ['*', true],
  ['<=1.2.0', true],
  ['<1.2.0', false],
  ['>=1.0.0|!=1.2.0|<2.0.0', false],
  ['<1.0.0|>=1.10.0', false],
  ['<1.0.0|>=1.1.0', true],
  ['1.0.0|1.3.0', false],
  ['>=nonsense', false],
])('1.2.0 in vers:npm/%s is %s', (range, expected) => expect(isInRange(PACKAGE, `vers:npm/${range}`)).toBe(expected));
