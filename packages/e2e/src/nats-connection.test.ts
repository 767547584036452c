import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { connectBus, openBus } from '@assay/bus';
import { BadSetting, NatsSettings, parseSettings } from '@assay/runtime';
import { freePort, projectRoot } from '@assay/stack';
import { runCli, scratchDir, selfSignedCertificate } from '@assay/testing';
import { messageOf } from '@assay/text';
import { describe, expect, onTestFinished, test } from 'vitest';
import { accountWith, hasBrokerProgram, startBroker } from './support/broker.ts';

const TOKEN = 'authorization { token: "s3cret/token" }';
const PASSWORD = 'authorization { user: assay, password: secret }';

async function publishWith(env) {
  const bus = await connectBus('test', parseSettings(NatsSettings, env));
  await bus.publish('accounts.created', {}).finally(() => bus.close());
  return 'stored';
}

async function refusalOf(env) {
  const error = await publishWith(env).catch((failure) => failure);
  expect(error).toBeInstanceOf(BadSetting);
  expect(messageOf(error)).not.toContain('s3cret');
  return messageOf(error);
}

function certificateFor(...altNames) {
  const { certFile, key } = selfSignedCertificate('broker', altNames);
  writeFileSync(`${certFile}.key`, key);
  return { certFile, keyFile: `${certFile}.key` };
}

const tls = ({ certFile, keyFile }, more = '') => `tls { cert_file: "${certFile}", key_file: "${keyFile}"\n${more} }`;

test.each([
  [{ NATS_URL: 'nats://assay:s3cret@127.0.0.1:port' }, 'NATS_URL: must be'],
  [{ NATS_URL: 'nats://assay:s3cret%@127.0.0.1:1' }, 'NATS_URL: must be'],
  [{ NATS_URL: 'nats://127.0.0.1:1/s3cret@127.0.0.1:1' }, 'NATS_URL: must be'],
  [{ NATS_CREDS_FILE: 's3cret' }, 'NATS_CREDS_FILE: the file cannot be read (ENOENT)'],
  [{ NATS_CREDS_FILE: 'package.json' }, 'NATS_CREDS_FILE: the file does not hold'],
  [{ NATS_TLS_CA_FILE: 'package.json' }, 'NATS_TLS_CA_FILE: the file does not hold'],
  [{ NATS_TLS_CERT_FILE: 'docs' }, 'NATS_TLS_CERT_FILE: the file cannot be read (EISDIR)'],
])('%j is refused before any broker is asked', async (env, reason) => {
  expect(await refusalOf({ NATS_URL: 'nats://127.0.0.1:1', ...env })).toContain(reason);
});

describe.skipIf(!hasBrokerProgram)('on a broker', () => {
  test('a token is taken from NATS_TOKEN or the URL, and a wrong one is named by its setting', async () => {
    const NATS_URL = await startBroker(TOKEN);
    expect(await publishWith({ NATS_URL, NATS_TOKEN: 's3cret/token' })).toBe('stored');
    expect(await publishWith({ NATS_URL, NATS_TOKEN: 's3cret/token', NATS_USER: 'a', NATS_PASSWORD: 'b' })).toBe(
      'stored',
    );
    expect(await publishWith({ NATS_URL: `nats://s3cret%2Ftoken@${NATS_URL}` })).toBe('stored');
    expect(await refusalOf({ NATS_URL, NATS_TOKEN: 's3cret' })).toMatch(/^NATS_TOKEN: the broker refused/);
    expect(await refusalOf({ NATS_URL: `nats://s3cret@${NATS_URL}` })).toMatch(/^NATS_URL: the broker refused/);
    expect(await refusalOf({ NATS_URL })).toContain('requires credentials');
  });

  test('a name in the URL can still be a user, with or without NATS_PASSWORD', async () => {
    const address = await startBroker('authorization { users: [{ user: lone }, { user: assay, password: secret }] }');
    expect(await publishWith({ NATS_URL: `nats://lone@${address}` })).toBe('stored');
    expect(await publishWith({ NATS_URL: `nats://assay@${address}`, NATS_PASSWORD: 'secret' })).toBe('stored');
  });

  test.each([
    ['IP:127.0.0.1', '127.0.0.1'],
    ['DNS:localhost', 'localhost'],
    ['DNS:localhost', '127.0.0.1'],
  ])('a certificate for %s is accepted at %s, if its CA is known', async (name, host) => {
    const certificate = certificateFor(name);
    const NATS_URL = `tls://${(await startBroker(tls(certificate))).replace('127.0.0.1', host)}`;
    expect(await publishWith({ NATS_URL, NATS_TLS_CA_FILE: certificate.certFile })).toBe('stored');
    expect(await refusalOf({ NATS_URL })).toMatch(/does not verify.*NATS_TLS_CA_FILE/);
  });

  test.each([
    ['IP:127.0.0.2', '127.0.0.1'],
    ['DNS:broker.invalid', '127.0.0.1'],
    ['IP:127.0.0.1', 'localhost'],
  ])('a certificate for %s is refused at %s', async (name, host) => {
    const certificate = certificateFor(name);
    const NATS_URL = `tls://${(await startBroker(tls(certificate))).replace('127.0.0.1', host)}`;
    expect(await refusalOf({ NATS_URL, NATS_TLS_CA_FILE: certificate.certFile })).toContain('does not match');
  });

  test('a client certificate is used, and one that is missing, unknown or without its key is named', async () => {
    const [known, unknown] = [certificateFor('IP:127.0.0.1'), certificateFor('IP:127.0.0.1')];
    const address = await startBroker(tls(known, `ca_file: "${known.certFile}", verify: true`));
    const using = ({ certFile, keyFile }) => ({
      NATS_URL: `tls://${address}`,
      NATS_TLS_CA_FILE: known.certFile,
      NATS_TLS_CERT_FILE: certFile,
      NATS_TLS_KEY_FILE: keyFile,
    });
    expect(await publishWith(using(known))).toBe('stored');
    for (const reason of await Promise.all([{}, unknown].map(using).map(refusalOf)))
      expect(reason).toContain('requires a client certificate');
    expect(await refusalOf(using({ ...known, keyFile: unknown.keyFile }))).toMatch(/^NATS_TLS_KEY_FILE/);
  });

  test.each([
    ['no TLS', 'tls://', '', true, 'does not offer TLS'],
    ['no JetStream', '', '', false, 'JetStream is not enabled'],
    [
      'no JetStream for the account',
      'assay:secret@',
      'accounts { A { users: [{ user: assay, password: secret }] } }',
      true,
      'JetStream is not enabled',
    ],
    ['a small max_payload', '', 'max_payload: 65536', true, 'max_payload is 65536 bytes. Raise it to at least 131072'],
    [
      'a small max_payload for the account',
      'assay:secret@',
      'accounts { A { jetstream: enabled, limits { max_payload: 65536 }, users: [{ user: assay, password: secret }] } }',
      true,
      'max_payload is 65536',
    ],
  ])('one with %s is refused', async (_what, prefix, config, jetStream, reason) => {
    expect(await refusalOf({ NATS_URL: prefix + (await startBroker(config, { jetStream })) })).toContain(reason);
  });

  test('a service waits for one that is away', async () => {
    const port = await freePort();
    let started;
    const log = { warn: () => void (started ??= startBroker('', { port })) };
    const service = { name: 'test', log, onStop: onTestFinished, readyWhen() {}, every() {} };
    const bus = await openBus(service, parseSettings(NatsSettings, { NATS_URL: `127.0.0.1:${port}` }));
    expect(started).toBeDefined();
    await expect(bus.publish('accounts.created', {})).resolves.toBeUndefined();
  });

  test.each([
    ['a wrong password', PASSWORD, 's3cret', 'NATS_USER, NATS_PASSWORD: the broker refused the credentials'],
    ['a refused stream', accountWith('max_streams: 2'), 'secret', 'must allow eight streams'],
  ])('a service exits with 78 for %s', async (_what, config, NATS_PASSWORD, reason) => {
    const env = {
      NATS_URL: await startBroker(config),
      NATS_USER: 'assay',
      NATS_PASSWORD,
      HOST: '127.0.0.1',
      METRICS_PORT: '0',
    };
    const main = join(projectRoot(), 'services/sbom/dist/main.js');
    const running = promisify(execFile)(process.execPath, [main], { env, timeout: 60_000 });
    await expect(running).rejects.toMatchObject({ code: 78, stderr: expect.stringContaining(reason) });
  });

  test("an operator's command gives the reason", async () => {
    const env = { ASSAY_DATA: scratchDir(), NATS_URL: await startBroker(TOKEN), NATS_TOKEN: 'wrong' };
    const { code, stderr } = await runCli(['account', 'list'], env);
    expect(code).not.toBe(0);
    expect(stderr).toContain('NATS_TOKEN: the broker refused');
    expect(stderr).not.toContain('Is the stack running?');
  });
});
