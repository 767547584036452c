// Under TLS 1.3 a server turns down a client's certificate after the handshake. The NATS client drops that alert and
// times out, as it does for a broker that is away, so a connection of our own listens for it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectTcp, isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import type { NatsConnection, TlsOptions } from 'nats';
import { refusesCertificate } from './refusals.ts';
import { checkIdentity } from './tls.ts';

const DEFAULT_PORT = 4222;
const SLOW_CONNECT_MS = 500;
const LISTEN_MS = 2000;

/** The error that a TLS connection to the server meets, if any. It sends no credentials. */
async function handshakeError(server: string, { caFile, certFile, keyFile }: TlsOptions): Promise<unknown> {
  const { hostname, port } = new URL(`nats://${server}`);
  const host = hostname.replace(/^\[|\]$/g, '');
  const signal = AbortSignal.timeout(LISTEN_MS);
  const socket = connectTcp(Number(port || DEFAULT_PORT), host).on('error', () => {});
  try {
    await once(socket, 'data', { signal }); // The server greets in plain text.
    const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => (file ? readFileSync(file) : undefined));
    const secure = connectTls({
      socket,
      host,
      servername: isIP(host) ? undefined : host,
      ca,
      cert,
      key,
      checkServerIdentity: checkIdentity,
    });
    await once(secure.on('error', () => {}).resume(), 'end', { signal }).finally(() => secure.destroy());
    return undefined;
  } catch (error) {
    return signal.aborted ? undefined : error;
  } finally {
    socket.destroy();
  }
}

/** Settles as `connecting` does, unless that is slow because no server that is up takes the client's certificate. */
export async function unlessTurnedDown(connecting: Promise<NatsConnection>, servers: string[], tls: TlsOptions) {
  const early = await Promise.race([connecting, sleep(SLOW_CONNECT_MS, undefined, { ref: false })]);
  if (early) return early;
  const listening = Promise.all(servers.map((server) => handshakeError(server, tls))).then((errors) => {
    const alert = errors.find(refusesCertificate);
    if (!alert || errors.includes(undefined)) return connecting;
    connecting.then((late) => late.close()).catch(() => {});
    throw alert;
  });
  return Promise.race([connecting, listening]);
}
