// Whatever the released commit offers to programs must still be offered. Additions are free.
import { projectRoot } from '@assay/stack';
import { hasRelease, RELEASE, releasedCheckout, startCheckout } from '@assay/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { busFacts, commandFacts, httpFacts, metricFacts, settingFacts } from './support/interface.ts';

/** Served beside the API, and so not in the OpenAPI document. */
const PAGES = ['/docs', '/openapi.json', '/portal', '/portal/sign-in', '/portal/api/session'];

async function collect(facts) {
  const all = new Set();
  for await (const fact of facts) all.add(fact);
  return all;
}

describe.skipIf(!hasRelease())(`the interface of ${RELEASE}`, () => {
  const released = {};
  const today = { root: projectRoot() };

  beforeAll(async () => {
    released.root = await releasedCheckout();
    for (const side of [released, today]) side.stack = await startCheckout(side.root);
  }, 600_000);
  afterAll(() => Promise.all([released.stack?.stop(), today.stack?.stop()]));

  // Each row names one fact of the release, to show that the listing reaches that deep.
  test.each([
    [
      'route, field or enumerated value',
      ({ stack }) => httpFacts(stack),
      'POST /v1/sbom 200 body.results[].result.typosquat.kind may be "hallucination"',
    ],
    ['command or flag', ({ root }) => commandFacts(root), 'assay scan --fail-on may be "never"'],
    ['setting', ({ root }) => settingFacts(root), 'gateway.MAX_IN_FLIGHT defaults to 1024'],
    ['subject, event or request', ({ root }) => busFacts(root), 'assay.metering.key.create request.prefix'],
    ['metric', ({ stack }) => metricFacts(stack), 'risk-query assay_feed_stale gauge'],
  ])('has lost no %s', async (_, list, example) => {
    const [promised, offered] = await Promise.all([released, today].map((side) => collect(list(side))));
    expect(promised).toContain(example);
    expect([...promised].filter((fact) => !offered.has(fact))).toEqual([]);
  });

  test('is served: each route gives the status that it gave', async () => {
    const { paths } = (await released.stack.client().get('/openapi.json')).body;
    const routes = [
      ...PAGES.map((path) => ['GET', path]),
      ...Object.entries(paths).flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/{\w+}/g, 'x')]),
      ),
    ];
    const statuses = ({ url }) =>
      Promise.all(routes.map(async ([method, path]) => [method, path, (await fetch(url + path, { method })).status]));
    const promised = await statuses(released.stack);
    expect(promised.filter(([, , status]) => ![200, 401].includes(status))).toEqual([]);
    expect(await statuses(today.stack)).toEqual(promised);
  });
});
