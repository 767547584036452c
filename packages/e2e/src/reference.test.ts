import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { ENDPOINTS, Subscription } from '@assay/api';
import { freePort } from '@assay/stack';
import { cycloneDx, eventually, testStack, webhookReceiver } from '@assay/testing';
import { format, resolveConfig } from 'prettier';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DELIVERY_HEADERS } from '../../../services/gateway/src/reference/events.ts';
import { EXAMPLE_RECEIVER } from '../../../services/gateway/src/reference/examples/requests.ts';
import { chromiumPath, launchBrowser, watchedPage } from './support/browser.ts';
import { extraGateway } from './support/extra-gateway.ts';
import { asShown, examplesOn, steady, terminal } from './support/reference-page.ts';

const RECORDING = 'services/gateway/src/reference/examples/recorded.json';
const EVENTS = Subscription.shape.events.element.options;
const SECRETS = { '/standard': `whsec_${randomBytes(32).toString('base64')}`, '/plain': 'whsec_is not base64, é' };
let stack, receiver, shown, real;

const read = async (url) => examplesOn(await (await fetch(`${url}/docs`)).text());

/** Pastes every request on the page, in order. Only the receiver's URL is changed, to one on loopback that is down. */
async function runRequests() {
  const paste = terminal({ ASSAY_API_KEY: stack.api_key });
  const down = `${receiver.url}/down`;
  receiver.behaviours.set('/down', (response) => response.writeHead(503).end());
  const answers = {};
  for (const [name, request] of Object.entries(shown.requests)) {
    const lines = request.replaceAll(EXAMPLE_RECEIVER, down);
    for (const origin of lines.match(/\w+:\/\/[^/]+/g)) expect([stack.url, receiver.url]).toContain(origin);
    const { status, text } = await paste(lines);
    answers[name] = asShown(status, text.replaceAll(down, EXAMPLE_RECEIVER));
    if (name === 'testWebhook') await untilFailed(answers[name].body);
  }
  return answers;
}

const untilFailed = ({ subscription_id }) =>
  eventually(async () => {
    const { body } = await stack.api.get(`/v1/webhooks/${subscription_id}/deliveries`);
    expect(body.deliveries[0].status).toBe('failed');
  });

/** Reports a package that a project holds and then takes that back, which sends every kind of event. */
async function causeDeliveries() {
  const account = await stack.account('platform_starter');
  for (const [path, secret] of Object.entries(SECRETS))
    await account.post('/v1/webhooks', { url: receiver.url + path, secret, events: EVENTS });
  await account.send('PUT', '/v1/projects/example-shop?commit=4f2a9c1', cycloneDx(['pkg:npm/some-package@1.2.3']));
  const report = { ecosystem: 'npm', package: 'some-package', versions: ['1.2.3'], source: 'my-pipeline' };
  const arrived = (count) =>
    eventually(() => Object.keys(SECRETS).forEach((path) => expect(receiver.at(path)).toHaveLength(count)));
  await stack.nats.publish('compromise.confirmed', {
    ...report,
    malware_type: 'stealer',
    description: 'It steals tokens.',
  });
  await arrived(2);
  await stack.nats.publish('compromise.retracted', report);
  await arrived(4);

  const names = Object.keys(DELIVERY_HEADERS).map((name) => name.toLowerCase());
  return Object.fromEntries(
    EVENTS.map((event) => {
      const { headers, payload } = receiver.at('/standard').find(({ payload }) => payload.event === event);
      return [event, { headers: Object.fromEntries(names.map((name) => [name, headers[name]])), body: payload }];
    }),
  );
}

async function record() {
  const options = { ...(await resolveConfig(RECORDING)), filepath: RECORDING };
  writeFileSync(RECORDING, await format(JSON.stringify(real), options));
}

beforeAll(async () => {
  receiver = await webhookReceiver();
  stack = await testStack({ env: { ...receiver.env, WEBHOOK_CYCLE_SECONDS: '0.05' } });
  shown = await read(stack.url);
  real = { answers: await runRequests(), deliveries: await causeDeliveries() };
  if (process.env.RECORD_EXAMPLES) await record();
});
afterAll(async () => {
  receiver?.close();
  await stack?.stop();
});

test.each([['first', 200], ['error', 422], ...Object.entries(ENDPOINTS).map(([name, { ok }]) => [name, ok.status])])(
  'the example %s succeeds or fails as it is meant to, with %i',
  (name, status) => {
    expect(real.answers[name]).toMatchObject({ status });
  },
);

// While recording, the page that is being served is the one from before.
describe.skipIf(process.env.RECORD_EXAMPLES)('what is shown is real (docs/api.md says how to record it again)', () => {
  test('each answer', () => expect(steady(shown.answers)).toEqual(steady(real.answers)));
  test('each delivery', () => expect(steady(shown.deliveries)).toEqual(steady(real.deliveries)));

  test('the OpenAPI document has the same examples, and they fit its schemas', async () => {
    const { paths, webhooks } = (await stack.client().get('/openapi.json')).body;
    const fits = (place, content = {}) =>
      Object.entries(content).map(([type, { example }]) => {
        stack.contract.assertFits([...place, 'content', type, 'schema'], example);
        return example;
      })[0];
    for (const [name, { path, method, ok }] of Object.entries(ENDPOINTS)) {
      const place = ['paths', path, method.toLowerCase()];
      const { requestBody, responses, 'x-codeSamples': samples } = paths[path][method.toLowerCase()];
      fits([...place, 'requestBody'], requestBody?.content);
      expect(samples[0].source).toBe(shown.requests[name]);
      expect(fits([...place, 'responses', `${ok.status}`], responses[ok.status].content)).toEqual(
        shown.answers[name].body,
      );
    }
    for (const event of EVENTS)
      expect(fits(['webhooks', event, 'post', 'requestBody'], webhooks[event].post.requestBody.content)).toEqual(
        shown.deliveries[event].body,
      );
  });
});

test('without PUBLIC_URL, requests go to the address that the page came from', async () => {
  const url = await extraGateway(stack, await freePort(), {});
  const { getCoverage } = (await read(url)).requests;
  expect(getCoverage).toContain(`"${url}/v1/coverage"`);
  expect((await terminal({})(getCoverage)).status).toBe(200);
});

/** Each prints what the page's function says of the cases in its argument, with the clock at each one's `now`. */
const DRIVERS = {
  JavaScript: [
    [process.execPath, '--input-type=module', '-e'],
    `console.log(JSON.stringify(JSON.parse(process.argv[1]).map(({ body, headers, secret, now }) => {
      Date.now = () => now * 1000;
      return isAuthentic(Buffer.from(body), headers, secret);
    })))`,
  ],
  Python: [
    ['python3', '-c'],
    `import json, sys
def judge(case):
    time.time = lambda: case["now"]
    return is_authentic(case["body"].encode(), case["headers"], case["secret"])
print(json.dumps([judge(case) for case in json.loads(sys.argv[1])]))`,
  ],
};

describe.each(Object.entries(DRIVERS))('the verifier in %s', (language, [[program, ...flags], driver]) => {
  test.skipIf(spawnSync(program, ['--version']).error).each(Object.entries(SECRETS))(
    'takes only a real and recent delivery to %s',
    (path, secret) => {
      const [{ body, headers }] = receiver.at(path);
      const now = Number(headers['webhook-timestamp']);
      const withHeader = (name, value) => ({ headers: { ...headers, [name]: value } });
      const cases = {
        'as it came': {},
        'four minutes later': { now: now + 240 },
        'six minutes later': { now: now + 360 },
        'six minutes early': { now: now - 360 },
        'late, with a new timestamp': { now: now + 360, ...withHeader('webhook-timestamp', `${now + 360}`) },
        'with another body': { body: `${body}`.replace('1.2.3', '1.2.4') },
        'with another id': withHeader('webhook-id', 'another'),
        'with another secret': { secret: `${secret}x` },
        'with no signature': withHeader('webhook-signature', undefined),
        'with a short signature': withHeader('webhook-signature', 'v1,é'),
        'with a word for a timestamp': withHeader('webhook-timestamp', 'nan'),
        'with no headers': { headers: {} },
      };
      const inputs = Object.values(cases).map((change) => ({ body: `${body}`, headers, secret, now, ...change }));
      const source = `${shown.verifiers[language]}\n${driver}`;
      const taken = JSON.parse(execFileSync(program, [...flags, source, JSON.stringify(inputs)], { encoding: 'utf8' }));
      expect(Object.keys(cases).filter((_, at) => taken[at])).toEqual(['as it came', 'four minutes later']);
    },
  );
});

describe.skipIf(!chromiumPath)('in a browser', () => {
  const faults = [];
  let browser, page;
  beforeAll(async () => {
    browser = await launchBrowser();
    page = await watchedPage(browser, [stack.url], faults);
    await page.goto(`${stack.url}/docs`);
    await page.evaluate(`document.querySelectorAll('details').forEach((one) => (one.open = true))`);
  });
  afterAll(() => browser?.close());

  test.each([1280, 1024, 768, 710, 360, 320])(
    'nothing runs off a screen of %i px, or out of its card',
    async (width) => {
      await page.setViewportSize({ width, height: 800 });
      const overflowing = await page.$$eval('html, header, #contents, .card, pre', (all) =>
        all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.id || one.tagName),
      );
      expect([overflowing, faults]).toEqual([[], []]);
    },
  );

  test('the contents lead to an operation, where a click selects the whole request', async () => {
    await page.getByRole('link', { name: 'Subscribe', exact: true }).click();
    await page.locator(':target .copy').click();
    expect(await page.evaluate('getSelection().toString().trim()')).toBe(shown.requests.createWebhook);
  });
});
