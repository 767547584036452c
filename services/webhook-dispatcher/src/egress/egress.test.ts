import { Duplex } from 'node:stream';
import { describe, expect, test, vi } from 'vitest';
import { secretBox } from '../subscriptions/secrets.ts';
import { addressGuard } from './guard.ts';
import { sender } from './sender.ts';

// The resolver and the connector are both made up here, so that even a broken guard opens no socket.
const PUBLIC = '93.184.215.14';
function fakeConnector(remoteAddress, respond = (socket) => socket.push('HTTP/1.1 204 No Content\r\n\r\n')) {
  const written = [];
  const connect = vi.fn(() => {
    const socket = Object.assign(
      new Duplex({
        read() {},
        write: (chunk, _, done) =>
          done(void (written.push(chunk) && String(chunk).startsWith('POST') && setImmediate(respond, socket))),
      }),
      { remoteAddress, setKeepAlive() {}, setTimeout() {}, ref() {}, unref() {} },
    );
    setImmediate(() => socket.emit('secureConnect'));
    return socket;
  });
  return { connect, written };
}

const OFF_LIMITS =
  `127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
  192.0.0.8 192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 localhost LOCALHOST. a.localhost
  127.0.0.1. １２７.0.0.1 [::1] [::] [::127.0.0.1] [::ffff:127.0.0.1] [::ffff:a00:1] [::ffff:0:a00:1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::]
  [2001::1] [2001:db8::1] [3fff::1] [fe80::1] [fec0::1] [fd00::1] [ff02::1] [100::1]`.split(/\s+/);

test.each(OFF_LIMITS)('%s is refused at registration and at send time', async (host) => {
  const guard = addressGuard([], async () => [PUBLIC]);
  const { connect } = fakeConnector(PUBLIC);
  expect(await guard.problemWith(`https://${host}/hook`)).toMatch('private');
  expect(await sender(guard, connect)(`https://${host}/hook`, {}, '{}')).toMatchObject({
    status_code: null,
    error: expect.stringMatching('private'),
  });
  expect(connect).not.toHaveBeenCalled();
});

test.each([
  ['https://a.example/', [PUBLIC, '2606:2800:21f::1'], [], undefined],
  ['https://a.example/', [], [], undefined],
  ['https://a.example/', [PUBLIC, '10.0.0.1'], [], 'private'],
  ['https://a.example/', ['::ffff:10.0.0.1'], [], 'private'],
  ['https://a.example/', ['10.1.2.3'], ['10.1.0.0/16'], undefined],
  ['https://a.example/', ['10.2.2.3'], ['10.1.0.0/16'], 'private'],
  ['http://a.example/', [PUBLIC], [], 'HTTPS'],
  ['https://user:pass@a.example/', [PUBLIC], [], 'credentials'],
  ['https://a.example/\r\nX: y', [PUBLIC], [], 'valid URL'],
])('registering %j at %j, allowing %j: %s', async (url, addresses, allowed, problem) => {
  expect(await addressGuard(allowed, async () => addresses).problemWith(url)).toEqual(
    problem && expect.stringContaining(problem),
  );
});

describe('sending', () => {
  test('refuses a name that has moved to a private address since it was registered', async () => {
    const answers = [[PUBLIC], [PUBLIC], ['169.254.169.254']];
    const guard = addressGuard([], async () => answers.shift());
    const { connect } = fakeConnector(PUBLIC);
    const send = () => sender(guard, connect)('https://a.example/', {}, '{}');
    expect(await guard.problemWith('https://a.example/')).toBeUndefined();
    expect([(await send()).status_code, (await send()).error]).toEqual([204, expect.stringMatching('private')]);
    expect(connect.mock.calls.map(([, addresses]) => addresses)).toEqual([[PUBLIC]]);
  });

  test('writes nothing to a socket that turns out to lead somewhere private', async () => {
    const { connect, written } = fakeConnector('10.0.0.1');
    expect(
      (
        await sender(
          addressGuard([], async () => [PUBLIC]),
          connect,
        )('https://a.example/', {}, '{}')
      ).error,
    ).toMatch('private');
    expect(written).toEqual([]);
  });

  test('keeps a connection for one URL, asks the guard each time, and takes a new one when that is closed', async () => {
    let [address, closing] = [PUBLIC, 0];
    const { connect } = fakeConnector(PUBLIC, (socket) =>
      closing-- > 0 ? socket.destroy() : socket.push('HTTP/1.1 204 No Content\r\n\r\n'),
    );
    const send = sender(
      addressGuard([], async () => [address]),
      connect,
    );
    const outcome = async (path) => [
      (await send(`https://a.example/${path}`, {}, '{}')).status_code,
      connect.mock.calls.length,
    ];
    expect([await outcome('a'), await outcome('a'), await outcome('b')]).toEqual([
      [204, 1],
      [204, 1],
      [204, 2],
    ]);
    closing = 1;
    expect(await outcome('a')).toEqual([204, 3]);
    closing = 2;
    expect(await outcome('a')).toEqual([null, 4]);
    address = '10.0.0.1';
    expect(await outcome('b')).toEqual([null, 4]);
  });

  test('stops reading an endless response', async () => {
    let sent = 0;
    const { connect } = fakeConnector(PUBLIC, function flood(socket) {
      socket.push(sent++ === 0 ? 'HTTP/1.1 200 OK\r\n\r\n' : 'x'.repeat(1024));
      if (!socket.destroyed && sent < 10_000) setImmediate(flood, socket);
    });
    expect(
      (
        await sender(
          addressGuard([], async () => [PUBLIC]),
          connect,
        )('https://a.example/', {}, '{}')
      ).status_code,
    ).toBe(200);
    expect(sent).toBeLessThan(10);
  });
});

test('a sealed secret opens only for its subscription, with its key or a listed earlier one', () => {
  const sealed = secretBox('old').seal('the secret', 'one');
  expect(secretBox('new', ['old']).open(sealed, 'one')).toBe('the secret');
  expect(() => secretBox('new').open(sealed, 'one')).toThrow('WEBHOOK_ENCRYPTION_KEY');
  expect(() => secretBox('old').open(sealed, 'two')).toThrow();
});
