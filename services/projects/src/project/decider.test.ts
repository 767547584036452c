import { planAll } from '@assay/domain';
import { Policy } from '@assay/policy';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assess } from './assess.ts';
import { NO_COUNTS, recounted, verdictOf } from './counts.ts';
import { projectDecider } from './decider.ts';
import { PROJECT_EVENTS } from './events.ts';
import { holdingsOf, projectId } from './identity.ts';

const flaw = (id, more) => ({ id, aliases: [], risk_state: 'high', cvss_score: 9.8, fixed_version: '2.0.0', ...more });
const CLEAN = { supported: true, verdict: 'allow', advisory_ids: [] };
const flawed = (...advisories) => ({
  ...CLEAN,
  verdict: 'block',
  advisory_ids: advisories.map(({ id }) => id),
  advisories,
});
const MALWARE = {
  ...CLEAN,
  verdict: 'block',
  supply_chain: { compromised: true, description: null, advisory_url: null },
};
const UNKNOWN = { supported: false, verdict: 'unknown', reason: 'unknown_product' };

const component = (name, { qualifiers = '', locations = [] } = {}) => ({
  ...{ ref: null, purl: `pkg:npm/${name}@1.0.0${qualifiers}`, name, version: '1.0.0', locations },
});

/** A project that is driven by commands, with `world` for what risk-query says of each name. */
function project(world = {}, policy = {}) {
  const terms = { policy: Policy.parse(policy), vex: [], files: [] };
  const it = { world, state: null, now: new Date('2031-01-01T00:00:00Z') };
  const assessed = (holdings) =>
    holdings.map((holding) => {
      const { name } = holding.component;
      const answer = { result: name in world ? world[name] : CLEAN, records: [] };
      return { holding, ...assess(holding, planAll(holding.component), answer, terms, it.now) };
    });
  function run(command) {
    const { events } = projectDecider.decide(it.state, { ...command, now: it.now });
    // As they come back from the log.
    const stored = events.map(({ type, ...fields }) => ({
      type,
      ...PROJECT_EVENTS[type].parse(JSON.parse(JSON.stringify(fields))),
    }));
    it.state = stored.reduce(projectDecider.evolve, it.state);
    return stored;
  }
  return Object.assign(it, {
    upload(...given) {
      const components = given.map((each) => (typeof each === 'string' ? component(each) : each));
      return run({
        type: 'Upload',
        account_id: 'a',
        name: 'shop',
        commit: null,
        terms,
        assessed: assessed(holdingsOf({ components, unchecked: [] })),
      });
    },
    evaluate(only) {
      const holdings = [...it.state.holdings.values()].map(({ holding }) => holding);
      return run({
        type: 'Evaluate',
        cause: 'risk',
        whole: !only,
        assessed: assessed(holdings.filter((each) => !only || each.component.name === only)),
      });
    },
  });
}

const reportsIn = (events) => events.flatMap(({ report }) => report ?? []);
const told = (events) => reportsIn(events).map(({ event, findings }) => `${event} ${findings.map(({ id }) => id)}`);

test.each([
  ['a compromise', CLEAN, MALWARE, ['project.exposed malware']],
  ['a retraction', MALWARE, CLEAN, ['project.cleared malware']],
  ['a second flaw', flawed(flaw('X-1')), flawed(flaw('X-1'), flaw('X-2')), ['project.exposed X-2']],
  ['one flaw for another', flawed(flaw('X-1')), flawed(flaw('X-2')), ['project.cleared X-1', 'project.exposed X-2']],
  ['a flaw that only warns', CLEAN, flawed(flaw('X-1', { risk_state: 'low' })), []],
  [
    'a flaw that is found to be milder',
    flawed(flaw('X-1')),
    flawed(flaw('X-1', { risk_state: 'low' })),
    ['project.cleared X-1'],
  ],
  ['a later fix', flawed(flaw('X-1')), flawed(flaw('X-1', { fixed_version: '3.0.0' })), []],
  ['an advisory that gains a CVE', flawed(flaw('X-1')), flawed(flaw('CVE-1', { aliases: ['X-1'] })), []],
  ['an advisory that loses its CVE', flawed(flaw('CVE-1', { aliases: ['X-1'] })), flawed(flaw('X-1')), []],
  [
    'a second CVE of one advisory',
    flawed(flaw('CVE-1', { aliases: ['X-1'] })),
    flawed(flaw('CVE-1', { aliases: ['X-1'] }), flaw('CVE-2', { aliases: ['X-1'] })),
    ['project.exposed CVE-2'],
  ],
  ['a check that fails', MALWARE, null, []],
])('%s tells subscribers %j', (_, before, after, expected) => {
  const shop = project({ a: before });
  expect(told(shop.upload('a', 'b'))).toEqual([]);
  shop.world.a = after;
  expect(told(shop.evaluate('a'))).toEqual(expected);
  expect(shop.evaluate()).toEqual([]);
});

test.each([
  [[], {}, 'unknown'],
  [['a'], {}, 'allow'],
  [['a', 'b'], { b: UNKNOWN }, 'unknown'],
  [['a', 'b'], { b: null }, 'unknown'],
  [['a', 'b'], { a: flawed(flaw('X-1', { risk_state: 'low' })), b: UNKNOWN }, 'warn'],
])('the verdict of %j with %j is %s', (names, world, verdict) => {
  const shop = project(world);
  shop.upload(...names);
  expect(verdictOf(shop.state.counts)).toBe(verdict);
});

test('an upload logs only what differs, and a purl that gains a qualifier is no news', () => {
  const shop = project({ a: MALWARE });
  shop.upload('a', 'b');
  const { since } = [...shop.state.holdings.values()][0].findings[0];
  shop.now = new Date('2031-02-01T00:00:00Z');
  expect(shop.upload('b', 'a', 'a')).toMatchObject([
    { type: 'InventoryUploaded', added: [], moved: [], removed: [], policy_changed: false },
  ]);
  expect(shop.upload(component('a', { qualifiers: '?package-id=1' }), 'b')).toMatchObject([
    { type: 'InventoryUploaded' },
    { type: 'FindingsChanged', came: { count: 0 }, went: { count: 0 }, stored: [{ since }] },
  ]);
});

test('a package blocks if any place of it does', () => {
  const shop = project({ a: flawed(flaw('X-1')) }, { preset: 'severity' });
  const at = (...flags) =>
    component('a', { locations: flags.map((development, n) => ({ file: `${n}.lock`, development })) });
  shop.upload(at(true));
  expect(verdictOf(shop.state.counts)).toBe('warn');
  expect(told(shop.upload(at(true, false)))).toEqual(['project.exposed X-1']);
});

test('each exception expires once, at the end of its day', () => {
  const exceptions = ['2031-01-05', '2031-01-09', '2030-01-01'].map((expires, n) => ({
    id: `X-${n}`,
    reason: 'Later',
    expires,
  }));
  const shop = project({ a: flawed(flaw('X-0'), flaw('X-1')) }, { exceptions });
  shop.upload('a');
  const at = (time) => ((shop.now = new Date(time)), shop.evaluate());
  expect(at('2031-01-05T23:59:59Z')).toEqual([]);
  expect(at('2031-01-06T00:00:00Z')).toMatchObject([
    { type: 'ExceptionsExpired', exceptions: [{ id: 'X-0' }], expires_at: '2031-01-10T00:00:00.000Z' },
    { type: 'FindingsChanged', changed: { count: 1 } },
    { report: { event: 'project.exposed', cause: 'expiry', findings: [{ id: 'X-0' }] } },
  ]);
  expect(at('2031-01-07T00:00:00Z')).toEqual([]);
});

test('a large change is told in several webhooks, and no finding is left out', () => {
  const shop = project();
  shop.upload('a');
  shop.world.a = flawed(...Array.from({ length: 2000 }, (_, n) => flaw(`X-${n}`)));
  const reports = reportsIn(shop.evaluate());
  expect(Math.max(...reports.map((report) => JSON.stringify(report).length))).toBeLessThan(70_000);
  expect(new Set(reports.flatMap(({ findings }) => findings.map(({ id }) => id))).size).toBe(2000);
});

test('after any uploads and changes, the counts and the webhooks add up to a fresh evaluation', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd');
  const result = fc.constantFrom(
    CLEAN,
    MALWARE,
    UNKNOWN,
    flawed(flaw('X-1')),
    flawed(flaw('X-1', { risk_state: 'low' }), flaw('X-2')),
  );
  const step = fc.oneof(fc.record({ upload: fc.array(name) }), fc.record({ name, result }));
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    const [shop, heard] = [project(), new Set()];
    let names = [];
    shop.upload();
    for (const { upload, name, result } of steps) {
      if (!upload) shop.world[name] = result;
      for (const { event, findings } of reportsIn(upload ? shop.upload(...(names = upload)) : shop.evaluate(name)))
        for (const { purl, id } of findings) heard[event === 'project.exposed' ? 'add' : 'delete'](`${purl} ${id}`);
    }
    const fresh = project(shop.world);
    fresh.upload(...names);
    const held = [...fresh.state.holdings.values()];
    expect([shop.state.counts, recounted(NO_COUNTS, [], [...shop.state.holdings.values()])]).toEqual(
      Array(2).fill(fresh.state.counts),
    );
    expect(heard).toEqual(
      new Set(
        held
          .flatMap(({ findings }) => findings)
          .flatMap(({ purl, id, verdict }) => (verdict === 'block' ? `${purl} ${id}` : [])),
      ),
    );
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});

test('a project belongs to its account, whatever the case of its name', () => {
  const ids = [
    ['a', 'Shop'],
    ['a', 'shop'],
    ['b', 'shop'],
  ].map(([account_id, name]) => projectId({ account_id, name }));
  expect(ids.map((id) => id === ids[0])).toEqual([true, true, false]);
});
