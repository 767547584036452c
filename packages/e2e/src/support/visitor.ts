/** A browser's part in the portal's requests, without a browser: it keeps cookies and the CSRF token. */
export function visitor(baseUrl: string) {
  const jar = new Map<string, string>();
  let csrfToken = '';

  async function send(method: string, path: string, body?: object, headers: Record<string, string> = {}) {
    const response = await fetch(new URL(path, baseUrl), {
      method,
      redirect: 'manual',
      headers: {
        cookie: [...jar.values()].join('; '),
        'x-csrf-token': csrfToken,
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: JSON.stringify(body),
    });
    for (const line of response.headers.getSetCookie()) {
      const [pair = '', name = ''] = /^([^=]+)=[^;]*/.exec(line) ?? [];
      if (pair === `${name}=`) jar.delete(name);
      else jar.set(name, pair);
    }
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as unknown };
  }

  async function session() {
    const found = (await send('GET', '/portal/api/session')).body as { csrf_token?: string };
    csrfToken = found.csrf_token ?? '';
    return found;
  }

  return {
    jar,
    send,
    session,
    api: (method: string, path: string, body?: object, headers?: Record<string, string>) =>
      send(method, `/portal/api${path}`, body, headers),

    async openLink(link: string) {
      const answer = await send('POST', '/portal/api/session', { token: new URL(link).hash.slice(1) });
      await session();
      return answer;
    },

    /** Signs in at the provider, and returns the address that it sends the browser back to. */
    async atProvider(user: string): Promise<URL> {
      let next = new URL('/portal/oidc/start', baseUrl);
      while (next.pathname !== '/portal/oidc/callback') {
        if (next.pathname.startsWith('/interaction/')) next.searchParams.set('user', user);
        const { status, headers } = await send('GET', next.href);
        const location = headers.get('location');
        if (!location) throw new Error(`${next.pathname} gave ${status} and no redirect`);
        next = new URL(location, next);
      }
      return next;
    },
  };
}
