// Turns the Deployments on standard input into one Pod each, after checking which service gets which secret.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';

const HOLDERS = {
  DATABASE_URL: ['ingest', 'metering', 'projects', 'risk-query', 'webhook-dispatcher'],
  WEBHOOK_ENCRYPTION_KEY: ['webhook-dispatcher'],
  OIDC_CLIENT_SECRET: ['gateway'],
  NVD_API_KEY: ['ingest'],
};
const OPTIONAL = ['OIDC_CLIENT_SECRET', 'NVD_API_KEY'];

const { items } = await json(process.stdin);
const containers = items.flatMap(({ spec }) => spec.template.spec.containers);
assert.equal(containers.length, 7);
for (const [secret, expected] of Object.entries(HOLDERS)) {
  const holders = containers.filter(({ env }) => env.some(({ name }) => name === secret)).map(({ name }) => name);
  if (holders.length > 0 || !OPTIONAL.includes(secret)) assert.deepEqual(holders, expected, `who holds ${secret}`);
}

for (const { metadata, spec } of items) {
  const named = { ...spec.template.metadata, name: metadata.name, namespace: metadata.namespace };
  console.log(JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: named, spec: spec.template.spec }));
}
