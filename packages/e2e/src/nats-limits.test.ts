import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { openBus } from '@assay/bus';
import { CONSUMERS, STREAMS } from '@assay/contracts';
import { BadSetting, createLog, NatsSettings, parseSettings } from '@assay/runtime';
import { bareNats } from '@assay/testing';
import { messageOf } from '@assay/text';
import { describe, expect, onTestFinished, test } from 'vitest';
import { accountWith, hasBrokerProgram, startBroker } from './support/broker.ts';

const MIB = 1024 ** 2;
const REQUIRED = 'max_bytes_required: true';
const log = createLog('test', 'silent');
const EVENT = { filler: 'x'.repeat(1000) };

async function brokerWith(config) {
  const address = await startBroker(config);
  const nats = await bareNats(address, { user: 'assay', pass: 'secret' });
  onTestFinished(nats.close);
  const { streams, consumers } = nats.manager;
  return {
    ...nats,
    /** A service's bus, whose loop runs only when `upkeep` is called. */
    async open(env = {}) {
      let upkeep;
      const service = {
        name: 'test',
        log,
        onStop: onTestFinished,
        readyWhen() {},
        every: (_ms, _what, task) => (upkeep = task),
      };
      const bus = await openBus(service, parseSettings(NatsSettings, { NATS_URL: `assay:secret@${address}`, ...env }));
      return { ...bus, upkeep: () => upkeep(new AbortController().signal) };
    },
    sizes: () => Promise.all(Object.keys(STREAMS).map(async (name) => (await streams.info(name)).config.max_bytes)),
    state: async (name) => (await streams.info(name)).state,
    /** To about twenty events. */
    shrink: (name, more = {}) => streams.update(name, { max_bytes: 21_500, ...more }),
    /** Takes `count` events as this consumer, and acknowledges the first `acknowledged`. */
    async take({ stream, name, filter }, count, acknowledged = count) {
      await consumers.add(stream, { durable_name: name, filter_subject: filter, ack_policy: 'explicit' });
      const consumer = await nats.connection.jetstream().consumers.get(stream, name);
      for (let taken = 0; taken < count; taken++) {
        const message = await consumer.next();
        if (taken < acknowledged) await message.ackAck();
      }
    },
  };
}

/** Publishes until the stream refuses, and returns how many events it took. */
async function fill(bus, subject) {
  for (let count = 0; count < 100; count++) {
    const error = await bus.publish(subject, EVENT).catch((failure) => failure);
    if (!error) continue;
    expect(messageOf(error)).toMatch(/The stream \w+ is full/);
    return count;
  }
  return Infinity;
}

const totalMib = (sizes) => Math.round(sizes.reduce((total, size) => total + size) / MIB);

describe.skipIf(!hasBrokerProgram)('max_bytes', () => {
  test.each([
    ['nine tenths of the account', `${REQUIRED}, max_file: 200MB`, {}, 180],
    ['nine tenths of the limit for a stream', `${REQUIRED}, disk_max_stream_bytes: 100MB`, {}, 90],
    ['1 GiB in an account without a limit', REQUIRED, {}, 1024],
    ['NATS_MAX_BYTES', `${REQUIRED}, max_file: 200MB`, { NATS_MAX_BYTES: String(100 * MIB) }, 100],
    ['NATS_MAX_BYTES where no limit is required', 'max_file: 200MB', { NATS_MAX_BYTES: String(100 * MIB) }, 100],
  ])('services that start together share out %s', async (_what, limits, env, mib) => {
    const broker = await brokerWith(accountWith(`${limits}, max_streams: 8`));
    await Promise.all([broker.open(env), broker.open(env), broker.open(env)]);
    expect(totalMib(await broker.sizes())).toBe(mib);
  });

  test('streams have no limit unless one is asked for, and those that exist get none', async () => {
    const broker = await brokerWith(accountWith('max_file: 200MB'));
    await broker.open();
    await broker.open({ NATS_MAX_BYTES: String(100 * MIB) });
    expect(await broker.sizes()).toEqual(Array(8).fill(-1));
  });

  test('new streams fit beside those that exist', async () => {
    const broker = await brokerWith(accountWith(`${REQUIRED}, max_file: 400MB`));
    await broker.manager.streams.add({ name: 'OTHER', max_bytes: 200 * MIB });
    await broker.manager.streams.add({ name: 'CALLS', subjects: ['calls.>'], max_bytes: 100 * MIB });
    await broker.open();
    expect(await broker.sizes()).toContain(100 * MIB);
    expect(totalMib(await broker.sizes())).toBe(180);
  });

  test.each([
    [`${REQUIRED}, max_file: 50MB`, {}, 'too little JetStream storage'],
    ['max_file: 100MB', { NATS_MAX_BYTES: String(200 * MIB) }, 'NATS_MAX_BYTES'],
    ['max_file: 100MB', { NATS_STREAM_REPLICAS: '3' }, 'NATS_STREAM_REPLICAS'],
  ])('an account with %s refuses %j', async (limits, env, reason) => {
    const error = await (await brokerWith(accountWith(limits))).open(env).catch((failure) => failure);
    expect(error).toBeInstanceOf(BadSetting);
    expect(error.message).toContain(reason);
  });

  test('a full stream refuses calls rather than drop unbilled ones, and makes room from billed ones', async () => {
    const broker = await brokerWith(accountWith(REQUIRED));
    const bus = await broker.open();
    await broker.shrink('CALLS');
    const held = await fill(bus, 'calls.recorded');
    expect(await broker.state('CALLS')).toMatchObject({ first_seq: 1, last_seq: held });

    await broker.take(CONSUMERS.ledger, 8, 5);
    expect(await fill(bus, 'calls.recorded')).toBe(5);
    expect(await broker.state('CALLS')).toMatchObject({ first_seq: 6, last_seq: held + 5 });
    expect(await broker.manager.consumers.info('CALLS', 'metering')).toMatchObject({
      num_ack_pending: 3,
      num_pending: held - 3,
    });
  });

  test('a compromise stays until every consumer has it, and then makes room for pipelines', async () => {
    const broker = await brokerWith(accountWith(REQUIRED));
    const bus = await broker.open();
    await broker.shrink('COMPROMISE');
    await bus.publish('compromise.confirmed', EVENT);
    const held = 1 + (await fill(bus, 'compromise.retracted'));
    for (const consumer of [CONSUMERS.incidents, CONSUMERS.otherIncidents, CONSUMERS.otherFanOut])
      await broker.take(consumer, held);
    await bus.upkeep();
    await expect(broker.publish('compromise.confirmed', EVENT)).rejects.toThrow();
    expect((await broker.state('COMPROMISE')).first_seq).toBe(1);

    await broker.take(CONSUMERS.fanOut, 1);
    await Promise.all([bus.upkeep(), bus.upkeep()]);
    expect((await broker.state('COMPROMISE')).first_seq).toBeGreaterThan(held / 2);
    expect(await broker.publish('compromise.confirmed', EVENT)).toMatchObject({ seq: held + 1 });
  });

  test("an operator's stream is not trimmed, and ACCOUNTS drops its oldest", async () => {
    const broker = await brokerWith(accountWith(REQUIRED));
    const bus = await broker.open();
    await broker.shrink('CALLS', { description: 'Ours' });
    await broker.take(CONSUMERS.ledger, await fill(bus, 'calls.recorded'));
    expect(await fill(bus, 'calls.recorded')).toBe(0);
    await broker.shrink('ACCOUNTS');
    expect(await fill(bus, 'accounts.created')).toBe(Infinity);
  });
});

describe.skipIf(!hasBrokerProgram)('the smallest max_payload', () => {
  test('an event that cannot fit is rejected, and its dead letter is cut to fit', async () => {
    const broker = await brokerWith('max_payload: 131072');
    const bus = await broker.open();
    const payload = randomBytes(300_000).toString('base64');
    await expect(bus.publish('compromise.confirmed', { payload })).rejects.toMatchObject({ kind: 'too_large' });

    await bus.addDeadLetters([{ id: '1-1-0', subject: 'compromise.confirmed', reason: 'a test', payload }]);
    const { data } = await broker.manager.streams.getMessage('DEAD_LETTERS', { seq: 1 });
    const letter = JSON.parse(String(data[0] === 0x1f ? gunzipSync(data) : Buffer.from(data)));
    expect(letter).toMatchObject({ reason: 'a test', truncated: true });
    expect(letter.payload.length > 100_000 && payload.startsWith(letter.payload)).toBe(true);
  });
});
