import { setting } from '@assay/runtime';
import { z } from 'zod';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function isSafeIssuer(issuer: string): boolean {
  const url = URL.parse(issuer);
  return url?.protocol !== 'http:' || LOOPBACK.test(url.hostname);
}

export const PortalSettings = z.object({
  PUBLIC_URL: setting.url().optional(),
  OIDC_ISSUER: setting.url().refine(isSafeIssuer, 'must be https, unless it is on loopback').optional(),
  OIDC_CLIENT_ID: setting.text().optional(),
  /** Left out for a public client, which PKCE alone protects. */
  OIDC_CLIENT_SECRET: setting.text().optional(),
  /** Unset, the secret is posted if the provider offers that, and else sent as `client_secret_basic`. */
  OIDC_CLIENT_AUTH_METHOD: z.enum(['client_secret_basic', 'client_secret_post', 'none']).optional(),
  OIDC_AUTO_CREATE_ACCOUNTS: setting.flag().default(false),
});
export type PortalSettings = z.infer<typeof PortalSettings>;

/** Half a set-up stops the start, rather than silently leaving single sign-on off. */
export function requireWholeOidc(settings: PortalSettings, context: z.RefinementCtx): void {
  if (!settings.OIDC_ISSUER && !settings.OIDC_CLIENT_ID && !settings.OIDC_CLIENT_SECRET) return;
  for (const name of ['OIDC_ISSUER', 'OIDC_CLIENT_ID', 'PUBLIC_URL'] as const) {
    if (!settings[name]) context.addIssue({ code: 'custom', path: [name], message: 'is required for OpenID Connect' });
  }
  const method = settings.OIDC_CLIENT_AUTH_METHOD;
  if (method && method !== 'none' && !settings.OIDC_CLIENT_SECRET) {
    const message = `is required when OIDC_CLIENT_AUTH_METHOD is ${method}`;
    context.addIssue({ code: 'custom', path: ['OIDC_CLIENT_SECRET'], message });
  }
}
