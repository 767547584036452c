import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { selfSignedCertificate } from '@assay/testing';

export const PROXY_PASSWORD = 'proxy/password';
const AUTHORIZATION = `Basic ${btoa(`assay:${PROXY_PASSWORD}`)}`;

/** Every variable that names a proxy, unset. */
export const NO_PROXIES = Object.fromEntries(
  ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]).map((name) => [name, '']),
);

/**
 * A proxy on loopback that wants a password. It forwards only to `routes`, which maps host names to plain HTTP servers
 * on loopback, and it speaks TLS for them inside a tunnel. As is common, it opens tunnels only to port 443.
 */
export async function mockProxy(routes: Record<string, string>) {
  const { certFile, ...tls } = selfSignedCertificate(
    'mock',
    Object.keys(routes).map((host) => `DNS:${host}`),
  );
  const asked: string[] = [];
  const tunnels = new Set<Duplex>();

  function routeOf({ method, headers }: IncomingMessage, host: string) {
    asked.push(`${method} ${host}`);
    const port = URL.parse(routes[host] ?? '')?.port;
    const refusal = headers['proxy-authorization'] !== AUTHORIZATION ? 407 : !port && 403;
    return { refusal, to: { host: '127.0.0.1', port: Number(port) } };
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '');
    const { refusal, to } = routeOf(request, url.host);
    if (refusal) return void response.writeHead(refusal).end();
    const { method, headers } = request;
    const onward = forward({ ...to, method, headers, path: url.pathname + url.search }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  server.on('connect', (request, socket) => {
    tunnels.add(socket.on('error', () => {}));
    const { refusal, to } = routeOf(request, request.url?.replace(/:443$/, '') ?? '');
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const secure = new TLSSocket(socket, { isServer: true, ...tls });
    pipeline(secure, connect(to), secure, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://assay:${encodeURIComponent(PROXY_PASSWORD)}@127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    /** The settings under which a new process uses it. */
    env: { ...NO_PROXIES, HTTPS_PROXY: url, HTTP_PROXY: url, NODE_EXTRA_CA_CERTS: certFile },
    asked,
    close() {
      server.close().closeAllConnections();
      for (const socket of tunnels) socket.destroy();
    },
  };
}
