import type { IncomingMessage } from 'node:http';
import { isDirect, proxiedFetch } from './fetch.ts';

interface Init {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

const REDIRECTS = [301, 302, 303, 307, 308];

function send(url: string, { body, ...options }: Init): Promise<IncomingMessage> {
  const { request } = process.getBuiltinModule(new URL(url).protocol === 'https:' ? 'node:https' : 'node:http');
  // A connection of its own cannot have been closed by the server while it was idle.
  return new Promise((resolve, reject) =>
    request(url, { ...options, agent: false }, resolve)
      .on('error', reject)
      .end(body),
  );
}

async function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks).toString();
}

/**
 * Enough of `proxiedFetch` for a command that makes a few requests and exits. Loading `fetch` would take longer than
 * they do, so it is left for proxies and redirects.
 */
export function quickFetch(env = process.env) {
  const fullFetch = proxiedFetch(env);
  return async (url: string, init: Init) => {
    if (!isDirect(url, env)) return fullFetch(url, init);
    const response = await send(url, init);
    const status = response.statusCode ?? 0;
    if (REDIRECTS.includes(status)) {
      response.destroy();
      return fullFetch(url, init);
    }
    const get = (name: string) => response.headers[name.toLowerCase()]?.toString() ?? null;
    return { status, headers: { get }, text: () => textOf(response) };
  };
}
