import { SESSION_TTL_HOURS } from '@assay/contracts';
import type { z } from 'zod';
import type { Call } from '../http/reply.ts';

export function portalCookies(publicUrl: string | undefined) {
  const secure = publicUrl !== undefined && new URL(publicUrl).protocol === 'https:';

  function cookie(baseName: string, sameSite: 'Strict' | 'Lax', lifeS: number) {
    // Browsers take a __Host- cookie only from this very host, over HTTPS, and for the whole site.
    const name = secure ? `__Host-${baseName}` : baseName;
    const attributes = `HttpOnly; SameSite=${sameSite}; ${secure ? 'Secure; Path=/' : 'Path=/portal'}`;
    return {
      read: ({ request }: Call) =>
        request.headers.cookie
          ?.split(/; */)
          .find((pair) => pair.startsWith(`${name}=`))
          ?.slice(name.length + 1) || undefined,
      set: (value: string) => `${name}=${value}; Max-Age=${lifeS}; ${attributes}`,
      clear: () => `${name}=; Max-Age=0; ${attributes}`,
    };
  }

  return {
    // Strict is enough: pages are static, and everything personal is fetched by them.
    session: cookie('assay_session', 'Strict', SESSION_TTL_HOURS * 3600),
    // Lax, because it must come back with the provider's redirect.
    attempt: cookie('assay_oidc', 'Lax', 600),
    // Not in the URL, where a crafted link could make someone ask for a stranger's identity to be linked.
    problem: cookie('assay_sign_in_problem', 'Strict', 60),
  };
}

export type Cookies = ReturnType<typeof portalCookies>;

export const pack = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

export function unpack<Value>(schema: z.ZodType<Value>, packed = ''): Value | undefined {
  try {
    return schema.parse(JSON.parse(Buffer.from(packed, 'base64url').toString()));
  } catch {
    return undefined;
  }
}
