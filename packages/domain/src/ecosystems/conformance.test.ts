import { EcosystemId } from '@assay/api';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check } from '../check/check.ts';
import { compilePackageData } from '../check/package-data.ts';
import { requestOf } from '../check/request.ts';
import { resolve } from '../check/resolve.ts';
import { applyToClaim } from '../incidents/claim.ts';
import { readCompromise } from '../incidents/event.ts';
import { buildNameIndex } from '../names/integrity/name-index.ts';
import { canonicalName, packageSubject, splitSubject } from '../names/packages.ts';
import { spansOfEvents } from '../ranges/osv-events.ts';
import { ECOSYSTEMS, perEcosystem } from './index.ts';
import { ecosystemOfOsv } from './osv-names.ts';

const TIME = '2025-01-01T00:00:00.000Z';
const SEEDED = { seed: 1, numRuns: 300 };

test('the table has exactly the ecosystems that the API names', () => {
  expect(Object.keys(ECOSYSTEMS).sort()).toEqual(EcosystemId.options.toSorted());
});

describe.each(Object.entries(ECOSYSTEMS))(
  '%s',
  (id, { example, scheme, osvName, answersBareNames, nameForm, nameRules }) => {
    const { name, spellings, purl, versions } = example;
    const [low, middle, high] = versions;

    /** Checks a name against a dataset in which only the example has records. */
    function checkWith({ entries = [], claims = [] }, typed, version, scope = id) {
      const catalog = {
        subjects: new Map([[packageSubject(id, name), claims.length > 0 ? 'incidents' : 'advisories']]),
        productNames: { namesakes: () => [] },
        registries: perEcosystem(() => ({
          popular: new Map(),
          capitalised: new Map(),
          guessed: new Map(),
          exists: () => undefined,
        })),
        dataset: { starter: false, advisoriesLoaded: perEcosystem(() => true) },
      };
      const request = requestOf([typed, version, scope, false]);
      const signals = { exploited: () => false, epss: () => undefined };
      const recordsOf = ({ key }) => (catalog.subjects.has(key) ? [{ entries, claims, nvd: [] }] : []);
      const loaded = resolve(request, catalog).map((candidate) => ({
        candidate,
        data: candidate.target && compilePackageData(candidate.target, recordsOf(candidate.target), signals),
      }));
      return check(request, loaded, {
        dataset: { starter: false, freshness: {}, servedSince: TIME },
        now: new Date(TIME),
      });
    }

    const spans = spansOfEvents([{ introduced: middle }, { fixed: high }], scheme);
    const flawed = { entries: [{ facts: { id: 'GHSA-a', source: 'ghsa', label: 'high' }, spans }] };

    test('every spelling of a name has one canonical form, which is its own', () => {
      for (const spelling of [name, ` ${name}\t`, ...spellings]) expect(canonicalName(id, spelling)).toBe(name);
      expect(splitSubject(packageSubject(id, name))).toEqual([id, name]);
      const isStable = (text) => canonicalName(id, canonicalName(id, text)) === canonicalName(id, text);
      fc.assert(fc.property(fc.string(), isStable), SEEDED);
    });

    test('version keys sort as the versions do, and no text makes the scheme throw', () => {
      const [a, b, c] = versions.map((version) => scheme.parse(version));
      expect(a !== null && a < b && b < c).toBe(true);
      expect(versions.map((version) => scheme.bound(version))).toEqual([a, b, c]);
      const isKeyOrNull = (key) => key === null || typeof key === 'string';
      const reads = (text) => [scheme.parse(text), scheme.bound(text), scheme.ceiling(text)].every(isKeyOrNull);
      fc.assert(fc.property(fc.oneof(fc.string(), fc.stringMatching(/^[\d.a-c+~:-]{1,12}$/)), reads), SEEDED);
    });

    test("OSV's name and the purl lead to this ecosystem and no other", () => {
      expect([ecosystemOfOsv(osvName), ecosystemOfOsv(osvName.toUpperCase())]).toEqual([id, id]);
      const result = checkWith(flawed, `${purl}@${encodeURIComponent(middle)}`, '', 'purl');
      expect(result).toMatchObject({ ecosystem: id, version: middle, verdict: 'block' });
      expect(canonicalName(id, result.product)).toBe(name);
    });

    test('a package with no advisory is cleared by its purl alone, and only with a whole name', () => {
      expect(checkWith(flawed, `${purl}x`, middle, 'purl')).toMatchObject({ verdict: 'allow', cve_ids: [] });
      expect(checkWith(flawed, `${name}x`, middle)).toMatchObject({ verdict: 'unknown', reason: 'unknown_product' });
      expect(checkWith(flawed, `${purl}%20x`, middle, 'purl').note).toMatch(/^This is not a whole/);
      expect(nameForm.example).toMatch(nameForm.pattern);
    });

    test('an advisory blocks the versions in its range, under every spelling', () => {
      for (const spelling of [name, ...spellings])
        expect(versions.map((version) => checkWith(flawed, spelling, version).verdict)).toEqual([
          'allow',
          'block',
          'allow',
        ]);
      expect(checkWith(flawed, name, middle)).toMatchObject({ ecosystem: id, fixed_version: high });
    });

    test('an incident blocks the version that it lists', () => {
      const event = readCompromise({ ecosystem: id, package: name, source: 'test', versions: [low] });
      const claims = [applyToClaim(undefined, true, event, TIME)];
      expect(versions.map((version) => checkWith({ claims }, name, version).supply_chain.compromised)).toEqual([
        true,
        false,
        false,
      ]);
    });

    test.each(['', 'latest', '*', '>= 1'])('the version %j is unknown, with a hint', (version) => {
      expect(checkWith(flawed, name, version)).toMatchObject({
        verdict: 'unknown',
        note: expect.stringMatching(/^Give/),
      });
    });

    test('a bare name is answered here only when the table says so', () => {
      expect(checkWith(flawed, name, middle, null).ecosystem).toBe(answersBareNames ? id : null);
    });

    test('look-alikes are reported only when the table has rules for them', () => {
      const found = buildNameIndex(id, ['typescript']).inspect('typescirpt', { exists: false });
      expect(found?.ecosystem).toBe(nameRules && id);
    });
  },
);
