import type { Bus } from '@assay/bus';
import { isRefusal, newToken, portal, type SignInProblem } from '@assay/contracts';
import type { Log } from '@assay/runtime';
import type { Reply, Routes } from '../http/reply.ts';
import { pack, unpack, type Cookies } from './cookies.ts';
import { Attempt, type Provider } from './provider.ts';

export const OIDC_START = '/portal/oidc/start';
export const OIDC_CALLBACK = '/portal/oidc/callback';

const redirect = (location: string, ...cookies: string[]): Reply => ({
  status: 303,
  headers: { Location: location, 'Set-Cookie': cookies, 'Referrer-Policy': 'no-referrer' },
});

/** The library's errors carry codes and tokens in their causes, so a cause is logged only when it is an error too. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return '';
  const oauthCode = 'error' in error && typeof error.error === 'string' ? error.error : '';
  return [error.message, oauthCode, reasonOf(error.cause)].filter(Boolean).join(': ');
}

export function oidcRoutes(bus: Bus, log: Log, cookies: Cookies, provider: Provider, autoCreate: boolean): Routes {
  const turnBack = (problem: SignInProblem) =>
    redirect('/portal', cookies.attempt.clear(), cookies.problem.set(pack(problem)));
  const warn = (error: unknown) => void log.warn({ reason: reasonOf(error) }, 'an OpenID Connect sign-in failed');

  return {
    [OIDC_START]: {
      async GET() {
        const begun = await provider.begin().catch(warn);
        if (!begun) return turnBack({ kind: 'provider_down' });
        return redirect(begun.url.href, cookies.attempt.set(pack(begun.attempt)));
      },
    },

    [OIDC_CALLBACK]: {
      async GET(call) {
        const attempt = unpack(Attempt, cookies.attempt.read(call));
        const person = attempt && (await provider.finish(call.query, attempt).catch(warn));
        if (!person) return turnBack({ kind: call.query.get('error') === 'access_denied' ? 'denied' : 'failed' });

        const { token, hash } = newToken();
        const outcome = await bus.request(portal.signInByIdentity, {
          identity: person.identity,
          session_hash: hash,
          new_account_name: autoCreate ? person.name : undefined,
        });
        if (isRefusal(outcome)) return turnBack({ kind: 'no_account', ...person.identity });
        call.share.accountId = outcome.account_id;
        return redirect('/portal', cookies.attempt.clear(), cookies.session.set(token));
      },
    },
  };
}
