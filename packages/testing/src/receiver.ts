import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { ProjectPayload, WebhookPayload } from '@assay/api';
import { selfSignedCertificate } from './certificate.ts';

export interface Received {
  method: string | undefined;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  payload: WebhookPayload & Partial<Omit<ProjectPayload, 'event'>>;
  atMs: number;
}

/** An HTTPS endpoint on loopback. It answers 204, except on the paths for which `behaviours` says otherwise. */
export async function webhookReceiver(
  { certFile, ...tls } = selfSignedCertificate('localhost', ['DNS:localhost', 'IP:127.0.0.1']),
) {
  const received: Received[] = [];
  const behaviours = new Map<string, (response: ServerResponse) => unknown>();
  const server = createServer(tls, (request, response) => {
    const { method, url: path = '', headers } = request;
    buffer(request).then(
      (body) => {
        received.push({
          method,
          path,
          headers,
          body,
          payload: JSON.parse(body.toString()) as Received['payload'],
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
    /** Changes the certificate for new connections. */
    present: (certificate: typeof tls) => server.setSecureContext(certificate),
    at: (path: string) => received.filter((delivery) => delivery.path === path),
    close: () => server.close().closeAllConnections(),
  };
}

export type Receiver = Awaited<ReturnType<typeof webhookReceiver>>;
