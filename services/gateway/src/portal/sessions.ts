import { timingSafeEqual } from 'node:crypto';
import type { Bus } from '@assay/bus';
import { hashSecret, portal, type Session } from '@assay/contracts';
import { Refusal, type Call, type Reply, type Route } from '../http/reply.ts';
import type { Cookies } from './cookies.ts';

const forged = () => new Refusal(403, 'This request did not come from the open portal page. Reload it and try again.');

/** Browsers say where a request comes from. Another port of the same host counts as another site here. */
export function requireSameOrigin({ request }: Call): void {
  if ((request.headers['sec-fetch-site'] ?? 'same-origin') !== 'same-origin') throw forged();
}

/** Derived from the session's token, so every replica can check it and neither can be had from the stored hash. */
const csrfTokenOf = (token: string) => hashSecret(`csrf ${token}`);

const sameSecret = (a: string, b: string) => timingSafeEqual(Buffer.from(hashSecret(a)), Buffer.from(hashSecret(b)));

export function portalSessions(bus: Bus, cookies: Cookies) {
  async function find(call: Call) {
    const token = cookies.session.read(call);
    const session = token && (await bus.request(portal.session, { session_hash: hashSecret(token) }));
    if (!token || !session) return undefined;
    call.share.identify(session.account_id);
    return { session, csrfToken: csrfTokenOf(token) };
  }

  return {
    find,

    /** Ends the session that the request brings, if any. */
    async end(call: Call): Promise<void> {
      const token = cookies.session.read(call);
      if (token) await bus.request(portal.signOut, { session_hash: hashSecret(token) });
    },

    /** Runs a route as the account's Portal key. A GET needs the CSRF token too, because a check is billed. */
    signedIn:
      (route: (call: Call, session: Session) => Reply | Promise<Reply>): Route =>
      async (call) => {
        requireSameOrigin(call);
        const found = await find(call);
        if (!found) throw new Refusal(401, 'You are not signed in, or your session has ended. Sign in again.');
        if (!sameSecret(String(call.request.headers['x-csrf-token']), found.csrfToken)) throw forged();
        call.credential = () => found.session.key_hash;
        return route(call, found.session);
      },
  };
}

export type Sessions = ReturnType<typeof portalSessions>;
