import { Name } from '@assay/api';
import { Identity } from '@assay/contracts';
import { proxiedFetch } from '@assay/proxy';
import * as client from 'openid-client';
import { z } from 'zod';
import { clientAuth, explainRefusal, type ClientCredentials } from './client-auth.ts';

const TIMEOUT_S = 8;
const REDISCOVER_MS = 3_600_000;

/** What the browser keeps between leaving for the provider and coming back. */
export const Attempt = z.object({ state: z.string().min(1), nonce: z.string().min(1), verifier: z.string().min(1) });
type Attempt = z.infer<typeof Attempt>;

interface Registration extends ClientCredentials {
  issuer: string;
  clientId: string;
  redirectUri: string;
}

/** The authorization code flow. The provider is first asked at a sign-in, so the API starts without it. */
export function openIdProvider({ issuer, clientId, redirectUri, ...credentials }: Registration) {
  const fetch = proxiedFetch();
  let known: { configuration: client.Configuration; atMs: number } | undefined;

  async function discover(): Promise<client.Configuration> {
    if (known && Date.now() - known.atMs < REDISCOVER_MS) return known.configuration;
    const url = new URL(issuer);
    const configuration = await client.discovery(url, clientId, undefined, clientAuth(credentials), {
      timeout: TIMEOUT_S,
      [client.customFetch]: fetch,
      execute: [client.enableNonRepudiationChecks, ...(url.protocol === 'http:' ? [client.allowInsecureRequests] : [])],
    });
    known = { configuration, atMs: Date.now() };
    return configuration;
  }

  return {
    async begin(): Promise<{ url: URL; attempt: Attempt }> {
      const attempt = {
        state: client.randomState(),
        nonce: client.randomNonce(),
        verifier: client.randomPKCECodeVerifier(),
      };
      const url = client.buildAuthorizationUrl(await discover(), {
        redirect_uri: redirectUri,
        scope: 'openid profile email',
        state: attempt.state,
        nonce: attempt.nonce,
        code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
        code_challenge_method: 'S256',
      });
      return { url, attempt };
    },

    /** `name` is only a label for a new account. It never identifies anyone. */
    async finish(query: URLSearchParams, attempt: Attempt): Promise<{ identity: Identity; name: string }> {
      const configuration = await discover();
      const tokens = await client
        .authorizationCodeGrant(configuration, new URL(`${redirectUri}?${query.toString()}`), {
          expectedState: attempt.state,
          expectedNonce: attempt.nonce,
          pkceCodeVerifier: attempt.verifier,
        })
        .catch((error: unknown) => {
          throw explainRefusal(error, credentials, configuration.serverMetadata());
        });
      const claims = tokens.claims();
      const identity = Identity.parse({ issuer: claims?.iss, subject: claims?.sub });
      const labels = [claims?.email, claims?.preferred_username, claims?.name].map((label) => Name.safeParse(label));
      return { identity, name: labels.find(({ success }) => success)?.data ?? identity.subject };
    },
  };
}

export type Provider = ReturnType<typeof openIdProvider>;
