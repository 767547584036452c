import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { WebhookPayload } from '@assay/api';
import { scratchDir } from './paths.ts';

export interface Received {
  method: string | undefined;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  payload: WebhookPayload;
  atMs: number;
}

/** A self-signed certificate for loopback. */
function loopbackCertificate() {
  const dir = scratchDir();
  const [keyFile, certFile] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', keyFile];
  execFileSync('openssl', ['req', '-x509', '-days', '2', ...key, ...subject, '-out', certFile], { stdio: 'ignore' });
  return { keyFile, certFile };
}

/** An HTTPS endpoint on loopback. It answers 204, except on the paths for which `behaviours` says otherwise. */
export async function webhookReceiver() {
  const { keyFile, certFile } = loopbackCertificate();
  const received: Received[] = [];
  const behaviours = new Map<string, (response: ServerResponse) => unknown>();
  const server = createServer({ key: readFileSync(keyFile), cert: readFileSync(certFile) }, (request, response) => {
    const { method, url: path = '', headers } = request;
    buffer(request).then(
      (body) => {
        received.push({
          method,
          path,
          headers,
          body,
          payload: JSON.parse(body.toString()) as WebhookPayload,
          atMs: performance.now(),
        });
        (behaviours.get(path) ?? (() => response.writeHead(204).end()))(response);
      },
      () => {},
    );
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The settings under which a stack may deliver to it. */
    env: { NODE_EXTRA_CA_CERTS: certFile, WEBHOOK_ALLOW_CIDRS: '127.0.0.1/32' },
    received,
    behaviours,
    at: (path: string) => received.filter((delivery) => delivery.path === path),
    close: () => server.close().closeAllConnections(),
  };
}

export type Receiver = Awaited<ReturnType<typeof webhookReceiver>>;
