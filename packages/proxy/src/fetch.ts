import type { Dispatcher, RequestInit as UndiciInit } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Lower case wins, as it does for curl, and an empty variable counts as unset. */
const valueOf = (env: NodeJS.ProcessEnv, name: string) => env[name.toLowerCase()]?.trim() || env[name]?.trim() || '';

function proxyAddress(env: NodeJS.ProcessEnv, name: string): string {
  const value = valueOf(env, name);
  if (!value) return '';
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  // A path is most likely the rest of a password that holds a slash. The value is never repeated.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== '/')
    throw new Error(`${name} must be an http or https address without a path, with any password percent-encoded`);
  return url.href;
}

const namesProxy = (env: NodeJS.ProcessEnv) => Boolean(valueOf(env, 'HTTPS_PROXY') || valueOf(env, 'HTTP_PROXY'));

export const isDirect = (url: string | URL, env: NodeJS.ProcessEnv) =>
  !namesProxy(env) || LOOPBACK.test(new URL(url).hostname);

/** A `fetch` that goes through the proxy that the environment names, except to loopback and to `NO_PROXY`. */
export function proxiedFetch(env = process.env): (url: string | URL, init?: RequestInit) => Promise<Response> {
  if (!namesProxy(env)) return fetch;

  let direct: Dispatcher | undefined;
  let proxied: Dispatcher | undefined;
  return async (url, init) => {
    // Node's own fetch is another version of undici, and need not take this version's agents.
    const { default: undici } = await import('undici');
    const dispatcher = isDirect(url, env)
      ? (direct ??= new undici.Agent())
      : (proxied ??= new undici.EnvHttpProxyAgent({
          httpsProxy: proxyAddress(env, 'HTTPS_PROXY'),
          httpProxy: proxyAddress(env, 'HTTP_PROXY'),
          noProxy: valueOf(env, 'NO_PROXY'),
          // Plain HTTP is forwarded, because proxies commonly allow tunnels only to port 443.
          proxyTunnel: false,
        }));
    return undici.fetch(url, { ...(init as UndiciInit), dispatcher });
  };
}
