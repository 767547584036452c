import { distroSubject, EVERY_RELEASE, subjectsOf } from '@assay/domain';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PackageCache } from './package-cache.ts';
import { References } from './references.ts';

const inDebian = (release, name) => ({
  key: distroSubject('debian', release, name),
  distro: 'debian',
  subjects: [release, EVERY_RELEASE].map((which) => distroSubject('debian', which, name)),
});
const TARGETS = [
  inDebian('11', 'zlib'),
  inDebian('12', 'zlib'),
  inDebian('12', 'curl'),
  { key: 'npm:left', ecosystem: 'npm', popular: false },
  { key: 'npm:left npm:right', ecosystem: 'npm', popular: false, subjects: ['npm:left', 'npm:right'] },
];
const SUBJECTS = [...new Set(TARGETS.flatMap(subjectsOf))];
const emptyDatabase = { query: async () => [] };

const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ target: fc.constantFrom(...TARGETS), explained: fc.boolean() }) },
  { weight: 3, arbitrary: fc.record({ changed: fc.constantFrom(...SUBJECTS) }) },
  { weight: 1, arbitrary: fc.constant({ clear: true }) },
);

test('a change drops the targets that were compiled from its subject, and no others (seeded)', async () => {
  const references = new References();
  // The smaller budget holds three of the targets, so that entries are evicted too.
  const property = fc.asyncProperty(
    fc.constantFrom(6000, 1e6),
    fc.array(step, { minLength: 30, maxLength: 60 }),
    async (maxBytes, steps) => {
      const cache = new PackageCache(maxBytes);
      const cached = () => TARGETS.filter((target) => cache.get(target));
      for (const { clear, changed, ...wanted } of steps) {
        if (clear) cache.clear();
        else if (changed) {
          const untouched = cached().filter((target) => !subjectsOf(target).includes(changed));
          cache.forget(changed);
          expect(cached()).toEqual(untouched);
        } else {
          const compile = await cache.read(emptyDatabase, [wanted], references);
          await compile();
          expect(cached()).toContain(wanted.target);
        }
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
