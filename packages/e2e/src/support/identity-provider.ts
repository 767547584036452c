import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

const LOGIN_PAGE =
  '<!doctype html><title>Provider</title><form><label>User <input name="user"></label><button>Continue</button></form>';

/**
 * An OpenID Connect provider on loopback. Its own login page loads nothing, and signs in any name.
 * With `authMethod`, it takes the client only by that method.
 */
export async function identityProvider(gatewayUrls: string[], authMethod?: 'client_secret_basic' | 'none') {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = { client_id: 'assay', client_secret: randomUUID() };
  const provider = new Provider(issuer, {
    clients: [
      {
        ...client,
        token_endpoint_auth_method: authMethod ?? 'client_secret_basic',
        redirect_uris: gatewayUrls.map((url) => `${url}/portal/oidc/callback`),
      },
    ],
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    claims: { openid: ['sub'], profile: ['name'], email: ['email'] },
    conformIdTokenClaims: false,
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.com` }) }),
    renderError: (context, { error }) => void (context.body = error),
  });

  async function interact(request: IncomingMessage, response: ServerResponse) {
    const accountId = new URL(request.url ?? '', issuer).searchParams.get('user');
    if (accountId === null) return void response.writeHead(200, { 'Content-Type': 'text/html' }).end(LOGIN_PAGE);
    if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope('openid profile email');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const protocol = provider.callback() as RequestListener;
  server.on('request', (request, response) => {
    if (request.url?.startsWith('/interaction/')) interact(request, response).catch(() => response.destroy());
    // oidc-provider takes a secret in either place, whichever the client is registered with.
    else if (authMethod === 'client_secret_basic' && request.url === '/token' && !request.headers.authorization)
      response.writeHead(401, { 'Content-Type': 'application/json' }).end('{"error":"invalid_client"}');
    else protocol(request, response);
  });

  return {
    issuer,
    /** The settings under which a gateway uses it. */
    env: { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: client.client_id, OIDC_CLIENT_SECRET: client.client_secret },
    close: () => server.close().closeAllConnections(),
  };
}
