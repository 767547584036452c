import type { Bus } from '@assay/bus';
import type { Log } from '@assay/runtime';
import type { Routes } from '../http/reply.ts';
import type { Settings } from '../settings.ts';
import { portalCookies } from './cookies.ts';
import { keyRoutes } from './keys.ts';
import { lookupRoutes } from './lookups.ts';
import { withNewId } from './new-id.ts';
import { OIDC_CALLBACK, OIDC_START, oidcRoutes } from './oidc.ts';
import { pageRoutes } from './pages.ts';
import { openIdProvider } from './provider.ts';
import { portalSessions, type Sessions } from './sessions.ts';
import type { PortalSettings } from './settings.ts';
import { sessionRoutes } from './sign-in.ts';
import { dailyUsageRoutes } from './usage.ts';

/** The public API once more, with a session in place of a key. Its rules and billing apply unchanged. */
const behindSession = (api: Routes, { signedIn }: Sessions): Routes =>
  Object.fromEntries(
    Object.entries(api)
      .filter(([path]) => path.startsWith('/v1/'))
      .map(([path, methods]) => [
        path.replace('/v1', '/portal/api'),
        Object.fromEntries(Object.entries(methods).map(([method, route]) => [method, signedIn(route)])),
      ]),
  );

function singleSignOn(settings: PortalSettings) {
  const { PUBLIC_URL, OIDC_ISSUER, OIDC_CLIENT_ID } = settings;
  if (!PUBLIC_URL || !OIDC_ISSUER || !OIDC_CLIENT_ID) return undefined;
  return {
    // At PUBLIC_URL, so that the attempt's cookie is set on the host that the provider sends people back to.
    startUrl: new URL(OIDC_START, PUBLIC_URL).href,
    provider: openIdProvider({
      issuer: OIDC_ISSUER,
      clientId: OIDC_CLIENT_ID,
      clientSecret: settings.OIDC_CLIENT_SECRET,
      authMethod: settings.OIDC_CLIENT_AUTH_METHOD,
      redirectUri: new URL(OIDC_CALLBACK, PUBLIC_URL).href,
    }),
  };
}

export function portalRoutes(bus: Bus, log: Log, settings: Settings, api: Routes): Routes {
  const cookies = portalCookies(settings.PUBLIC_URL);
  const sessions = portalSessions(bus, cookies);
  const sso = singleSignOn(settings);
  const { GET, POST } = api['/v1/webhooks'] ?? {};
  return {
    '/': { GET: () => ({ status: 302, headers: { Location: '/portal' } }) },
    ...pageRoutes(),
    ...sessionRoutes(bus, cookies, sessions, { oidcUrl: sso?.startUrl ?? null, webhookTiers: settings.WEBHOOK_TIERS }),
    ...(sso && oidcRoutes(bus, log, cookies, sso.provider, settings.OIDC_AUTO_CREATE_ACCOUNTS)),
    ...keyRoutes(bus, sessions),
    ...dailyUsageRoutes(bus, sessions),
    ...lookupRoutes(bus, sessions),
    ...behindSession({ ...api, '/v1/webhooks': { GET, POST: POST && withNewId(POST) } }, sessions),
  };
}
