import { once } from 'node:events';
import { connect } from 'node:net';

export interface RawHead {
  status: number;
  retryAfter: boolean;
}

/**
 * A POST on a bare socket, for a client that stalls or does not read. It declares `length` bytes and sends only `body`.
 * Nothing is read until `head` is called.
 */
export async function rawPost(
  url: string,
  key: string | undefined,
  body: string | Buffer,
  { length = Buffer.byteLength(body), headers = [] as string[] } = {},
) {
  const { hostname, port, pathname, search } = new URL(url);
  const socket = connect(Number(port), hostname).pause();
  await once(socket, 'connect');
  const closed = new Promise((resolve) => socket.on('error', () => {}).once('close', resolve));
  const lines = [`POST ${pathname}${search} HTTP/1.1`, `Host: ${hostname}`, 'Content-Type: application/json'];
  lines.push(`Content-Length: ${length}`, ...(key ? [`Authorization: Bearer ${key}`] : []), ...headers);
  socket.write(`${lines.join('\r\n')}\r\n\r\n`);
  socket.write(body);

  return {
    socket,
    closed,
    /** Reads the start of the answer, and no more. The status is 0 when the connection ends without one. */
    head: async (): Promise<RawHead> => {
      const first = new Promise((resolve) => socket.once('data', (data) => resolve(socket.pause() && data)).resume());
      const text = String(await Promise.race([first, closed]));
      return { status: Number(/^HTTP\/1\.1 (\d+)/.exec(text)?.[1] ?? 0), retryAfter: /^retry-after:/im.test(text) };
    },
  };
}
