import { SbomResponse } from '@assay/api';
import { planAll, planBase } from '@assay/domain';
import { Rejected } from '@assay/runtime';
import { cycloneDx } from '@assay/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBody } from './read.ts';
import { report } from './report.ts';

const ALL = { cycloneDx17: true, spdx: true };
const bytesOf = (document) => Buffer.from(JSON.stringify(document));
const nested = cycloneDx(['pkg:npm/%40s/a@1.0.0', 'pkg:pypi/b@2'], {
  metadata: { component: { name: 'app', components: [{ name: 'part', purl: 'pkg:generic/nginx@1' }] } },
});
const spdx = {
  spdxVersion: 'SPDX-2.3',
  packages: [
    {
      SPDXID: 'p',
      name: 'a',
      versionInfo: '1',
      externalRefs: [{ referenceType: 'purl', referenceLocator: 'pkg:npm/a@1' }],
    },
  ],
};

const image = cycloneDx([], {
  metadata: { tools: [{ name: 'syft' }] },
  components: [
    { type: 'operating-system', 'bom-ref': 'os', name: 'debian', version: '12' },
    { type: 'operating-system', name: 'debian', version: '11' },
    { 'bom-ref': 'a', purl: 'pkg:deb/debian/a@1', properties: [{ name: 'syft:metadata:source', value: 'b' }] },
    { purl: 'pkg:generic/c', cpe: 'cpe:/a:c:c:1', properties: [{ name: 'syft:package:type', value: 'binary' }] },
  ],
  dependencies: [{ ref: 'os', dependsOn: ['a'] }],
});
const owning = {
  ...spdx,
  packages: [
    ...spdx.packages,
    {
      SPDXID: 'd',
      sourceInfo: 'built package from: a 1-1',
      externalRefs: [{ referenceType: 'purl', referenceLocator: 'pkg:deb/debian/node-a@1-1?distro=debian-12' }],
    },
  ],
  relationships: [
    { spdxElementId: 'd', relationshipType: 'OTHER', relatedSpdxElement: 'p', comment: 'ownership-by-file-overlap' },
  ],
};

test('an operator can switch each superset off', () => {
  const newest = bytesOf({ ...nested, specVersion: '1.7' });
  expect([readBody(newest, ALL).specVersion, readBody(bytesOf(spdx), ALL).specVersion]).toEqual(['1.7', 'SPDX-2.3']);
  expect(() => readBody(newest, { ...ALL, cycloneDx17: false })).toThrow('Use 1.3 to 1.6');
  expect(() => readBody(bytesOf(spdx), { ...ALL, spdx: false })).toThrow('switched off');
});

test('a mutated document gives a consistent report or a named refusal, and never a crash (seeded)', async () => {
  const places = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
      : [];
  const oddText = fc.string({
    unit: fc.constantFrom('pkg:', 'npm/', 'generic/', '@', '%', '%00', '%ff', '/', '\ud800', '1', 'a'.repeat(300)),
  });
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.jsonValue({ maxDepth: 2 }), oddText, fc.constant(undefined))), {
    maxLength: 3,
  });
  const outcomes = { reported: 0, refused: 0 };

  const property = fc.asyncProperty(
    fc.constantFrom(
      [nested, false],
      [spdx, false],
      [nested, true],
      [image, true],
      [{ predicate: { SPDX: owning } }, true],
    ),
    edits,
    fc.option(fc.tuple(fc.nat(), fc.nat(255)), { freq: 2 }),
    async ([original, all], changes, flip) => {
      const document = structuredClone(original);
      for (const [at, value] of changes) {
        if (places(document).length === 0) break;
        const [owner, key] = places(document).at(at % places(document).length);
        owner[key] = structuredClone(value);
      }
      const bytes = bytesOf(document);
      if (flip) bytes[flip[0] % bytes.length] = flip[1];
      try {
        const body = await report(readBody(bytes, ALL, all), all ? planAll : planBase, false, async (questions) =>
          Buffer.from('null\n'.repeat(questions.length)),
        );
        const { summary, results } = SbomResponse.parse(JSON.parse(body.toString()));
        expect([summary.mapped_count + summary.outside_coverage_count, summary.billed_calls]).toEqual([
          results.length,
          results.length,
        ]);
        outcomes.reported++;
      } catch (error) {
        if (!(error instanceof Rejected)) throw error;
        outcomes.refused++;
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 4000 });
  expect(Math.min(outcomes.reported, outcomes.refused)).toBeGreaterThan(500);
});
