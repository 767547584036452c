import { json } from 'node:stream/consumers';
import { eventually, mockServer, testStack, webhookReceiver } from '@assay/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';

const spans = [];
let collector, receiver, stack;

beforeAll(async () => {
  collector = await mockServer(async (_, response, request) => {
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
      const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
      spans.push(...scopeSpans.flatMap((scope) => scope.spans).map((span) => ({ service, ...span })));
    }
    response.end('{}');
  });
  receiver = await webhookReceiver();
  const otel = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '100',
  };
  stack = await testStack({ env: { ...receiver.env, ...otel } });
});
afterAll(async () => {
  await stack?.stop();
  collector?.close();
  receiver?.close();
});

const stepsOf = (traceId) =>
  spans.filter((span) => span.traceId === traceId).map(({ service, name }) => `${service}: ${name}`);

test('one trace follows a check from the gateway across NATS into PostgreSQL, and the log has its id', async () => {
  const traceId = 'ab'.repeat(16);
  const { headers } = await stack.api.get('/v1/check?product=log4j&version=2.14.1', {
    traceparent: `00-${traceId}-${'cd'.repeat(8)}-01`,
  });
  const steps = [
    'gateway: GET /v1/check',
    'metering: assay.metering.admit',
    'metering: postgresql',
    'risk-query: assay.risk-query.check',
    'risk-query: postgresql',
    'metering: consume CALLS',
  ];
  await eventually(() => expect(stepsOf(traceId)).toEqual(expect.arrayContaining(steps)));
  await eventually(() =>
    expect(stack.logs()).toMatch(new RegExp(`"trace_id":"${traceId}","request_id":"${headers.get('x-request-id')}"`)),
  );
});

test('one trace follows a compromise event to its webhook, and no span holds a key or a secret', async () => {
  await stack.api.post('/v1/webhooks', { url: receiver.url, secret: 'never in any span' });
  await stack.nats.publish('compromise.confirmed', {
    ecosystem: 'npm',
    package: 'traced',
    versions: ['1.0.0'],
    source: 'pipeline',
  });
  await eventually(() =>
    expect(stepsOf(spans.find(({ name }) => name === 'deliver webhook').traceId)).toContain(
      'webhook-dispatcher: consume COMPROMISE',
    ),
  );
  expect(JSON.stringify(spans)).not.toMatch(new RegExp(`never in any span|${stack.api_key}`));
});

test('without its database a service is alive and not ready', async () => {
  const probe = async (path) => (await fetch(`http://127.0.0.1:${stack.metrics_ports['risk-query']}${path}`)).status;
  const launch = await stack.supervisor.stop('postgres');
  await eventually(async () =>
    expect([await probe('/healthz'), await probe('/readyz'), await probe('/metrics')]).toEqual([200, 503, 200]),
  );
  expect((await stack.api.get('/v1/check?product=log4j&version=2.14.1')).status).toBe(503);
  stack.supervisor.start('postgres', launch);
  await stack.ready('risk-query');
});
