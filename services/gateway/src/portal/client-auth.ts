// How the gateway proves to the provider's token endpoint which client it is.
import * as client from 'openid-client';
import type { PortalSettings } from './settings.ts';

type Method = NonNullable<PortalSettings['OIDC_CLIENT_AUTH_METHOD']>;

export interface ClientCredentials {
  clientSecret: string | undefined;
  authMethod: Method | undefined;
}

const METHODS: Record<Method, (secret?: string) => client.ClientAuth> = {
  client_secret_basic: client.ClientSecretBasic,
  client_secret_post: client.ClientSecretPost,
  none: client.None,
};

/** Discovery says what the provider offers, and not what this client is registered with, so a guess can be wrong. */
function methodFor({ clientSecret, authMethod }: ClientCredentials, server: client.ServerMetadata): Method {
  if (authMethod) return authMethod;
  if (!clientSecret) return 'none';
  const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  return takesPost ? 'client_secret_post' : 'client_secret_basic';
}

export const clientAuth =
  (credentials: ClientCredentials): client.ClientAuth =>
  (server, ...request) =>
    METHODS[methodFor(credentials, server)](credentials.clientSecret)(server, ...request);

const refusesClient = (error: unknown) =>
  error instanceof client.WWWAuthenticateChallengeError ||
  (error instanceof client.ResponseBodyError &&
    (error.status === 401 || ['invalid_client', 'unauthorized_client'].includes(error.error)));

/** Names the settings to check when the provider has refused the client. Any other error is returned as it is. */
export function explainRefusal(error: unknown, credentials: ClientCredentials, server: client.ServerMetadata): unknown {
  if (!refusesClient(error)) return error;
  return new Error(
    `The provider refused the client, which used the method ${methodFor(credentials, server)}. ` +
      'Set OIDC_CLIENT_AUTH_METHOD to the one that it is registered with, and check OIDC_CLIENT_ID and OIDC_CLIENT_SECRET',
    { cause: error },
  );
}
