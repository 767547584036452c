import type { Tier } from '@assay/api';
import type { Bus } from '@assay/bus';
import {
  hashSecret,
  Identity,
  isRefusal,
  newToken,
  portal,
  type SignedIn,
  type SignedOut,
  type SignInProblem,
} from '@assay/contracts';
import { z } from 'zod';
import { readJson, validated } from '../http/input.ts';
import { json, Refusal, type Routes } from '../http/reply.ts';
import { unpack, type Cookies } from './cookies.ts';
import { requireSameOrigin, type Sessions } from './sessions.ts';

const LinkRequest = z.object({ token: z.string('must be a string') }, 'must be an object with a token');
const Problem: z.ZodType<SignInProblem> = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['provider_down', 'denied', 'failed']) }),
  Identity.extend({ kind: z.literal('no_account') }),
]);

interface Offers {
  oidcUrl: string | null;
  webhookTiers: Tier[];
}

export const sessionRoutes = (
  bus: Bus,
  cookies: Cookies,
  sessions: Sessions,
  { oidcUrl, webhookTiers }: Offers,
): Routes => ({
  '/portal/api/session': {
    async GET(call) {
      requireSameOrigin(call);
      const found = await sessions.find(call);
      if (found) {
        const { key_hash, ...account } = found.session;
        const lacks_webhooks = !webhookTiers.includes(account.tier);
        return json({ account: { ...account, lacks_webhooks }, csrf_token: found.csrfToken } satisfies SignedIn);
      }
      const problem = unpack(Problem, cookies.problem.read(call)) ?? null;
      if (problem) call.headers['Set-Cookie'] = cookies.problem.clear();
      return json({ account: null, oidc_url: oidcUrl, problem } satisfies SignedOut);
    },

    // Another site cannot send JSON without a preflight, so it cannot sign a visitor in to an account of its own.
    async POST(call) {
      requireSameOrigin(call);
      const link_hash = hashSecret(validated(LinkRequest, await readJson(call)).token);
      const { token, hash } = newToken();
      const outcome = await bus.request(portal.signInByLink, { link_hash, session_hash: hash });
      if (isRefusal(outcome)) throw new Refusal(410, 'This link has been used or has expired. Ask for a new one.');
      call.share.accountId = outcome.account_id;
      await sessions.end(call);
      return { status: 204, headers: { 'Set-Cookie': cookies.session.set(token) } };
    },

    DELETE: sessions.signedIn(async (call) => {
      await sessions.end(call);
      return { status: 204, headers: { 'Set-Cookie': cookies.session.clear() } };
    }),
  },
});
