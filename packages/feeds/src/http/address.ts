import { unescape } from 'node:querystring';

/** A shorter query value, as in `v=2`, is no token, and hiding it would garble messages. */
const MIN_TOKEN_LENGTH = 4;

/** What a request adds to a feed's address. */
export interface Target {
  path?: string[];
  query?: Record<string, string>;
}

/** Takes a feed's address apart. `keys` are secret headers that go with it. */
export function parseAddress(text: string, keys: Record<string, string> = {}) {
  const base = new URL(text);
  const { username, password } = base;
  base.username = base.password = '';
  const basic = username || password ? Buffer.from(unescape(`${username}:${password}`)).toString('base64') : '';
  const pairs = base.search.slice(1).split('&').filter(Boolean);

  const tokens = pairs
    .map((pair) => pair.slice(pair.indexOf('=') + 1))
    .filter(({ length }) => length >= MIN_TOKEN_LENGTH);
  const secrets = [password || username, basic, ...tokens, ...Object.values(keys)]
    .flatMap((secret) => [secret, unescape(secret), unescape(secret.replaceAll('+', ' ')).trim()])
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);

  return {
    /** The address's own query is kept letter for letter, since it may be signed. */
    urlOf: ({ path = [], query = {} }: Target): URL => {
      const url = new URL(base);
      if (path.length > 0) url.pathname = [url.pathname.replace(/\/$/, ''), ...path.map(encodeURIComponent)].join('/');
      const kept = pairs.filter((pair) => !Object.hasOwn(query, pair.split('=')[0] ?? ''));
      url.search = [...kept, new URLSearchParams(query).toString()].filter(Boolean).join('&');
      return url;
    },

    credentialsFor: (url: URL): Record<string, string> =>
      url.origin === base.origin ? { ...keys, ...(basic && { authorization: `Basic ${basic}` }) } : {},

    /** For words that a server or a library wrote, which may repeat what it was given. */
    redact: (words: string) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), words),
  };
}
