import { X509Certificate } from 'node:crypto';
import type { Socket } from 'node:net';
import { checkServerIdentity, createSecureContext, type PeerCertificate } from 'node:tls';
import type { NatsSettings } from '@assay/runtime';
import type { TlsOptions } from 'nats';
import type { Address } from './address.ts';
import { loadFile } from './setting-file.ts';

const LOOPBACK = /^(127\.|::1$)/;

/**
 * The client gives Node no name for a server that is an IP address, and Node then expects a certificate for
 * "localhost". Node calls this on the options of the handshake, whose socket tells which server is being dialled.
 */
export function checkIdentity(
  this: { servername?: string; socket?: Socket },
  _host: string,
  certificate: PeerCertificate,
) {
  if (this.servername) return checkServerIdentity(this.servername, certificate);
  const address = this.socket?.remoteAddress;
  if (!address) return new Error('The address of the broker is unknown, so its certificate cannot be checked');
  if (new X509Certificate(certificate.raw).checkIP(address)) return undefined;
  if (LOOPBACK.test(address) && !checkServerIdentity('localhost', certificate)) return undefined;
  return checkServerIdentity(address, certificate);
}

function checkFiles({ caFile, certFile, keyFile }: TlsOptions): void {
  if (caFile) loadFile('NATS_TLS_CA_FILE', caFile, 'a certificate', (data) => new X509Certificate(data));
  const cert =
    certFile &&
    loadFile('NATS_TLS_CERT_FILE', certFile, 'a certificate', (data) => new X509Certificate(data).toString());
  if (keyFile) {
    const holds = 'the unencrypted PEM key of NATS_TLS_CERT_FILE';
    loadFile('NATS_TLS_KEY_FILE', keyFile, holds, (key) => createSecureContext({ cert, key }));
  }
}

/** Undefined when the settings do not ask for TLS. The client reads the files again at each reconnect. */
export function tlsOf(settings: NatsSettings, { secure }: Address): TlsOptions | undefined {
  const options = {
    caFile: settings.NATS_TLS_CA_FILE,
    certFile: settings.NATS_TLS_CERT_FILE,
    keyFile: settings.NATS_TLS_KEY_FILE,
    checkServerIdentity: checkIdentity,
  };
  if (!secure && !options.caFile && !options.certFile) return undefined;
  checkFiles(options);
  return options;
}
