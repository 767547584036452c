import { BadSetting } from '@assay/runtime';

const FORM =
  'NATS_URL: must be a comma-separated list such as nats://host:4222 or tls://host:4222. ' +
  'Percent-encode a password or token in it';

function parseOne(text: string): URL {
  const url = new URL(text.includes('://') ? text : `nats://${text}`);
  // After an unescaped "/", "?" or "#" in a secret, the secret's start would be taken for the host.
  if (!url.hostname || (url.pathname + url.search + url.hash).includes('@')) throw new TypeError('No host');
  return url;
}

/** The servers in NATS_URL. The first one's scheme and credentials count for all. */
export function parseAddress(list: string) {
  try {
    const urls = list.split(',').map((text) => parseOne(text.trim()));
    const [user, pass] = [urls[0]?.username, urls[0]?.password].map(
      (part) => decodeURIComponent(part ?? '') || undefined,
    );
    return { servers: urls.map(({ host }) => host), user, pass, secure: urls[0]?.protocol === 'tls:' };
  } catch {
    throw new BadSetting(FORM); // Without the cause, which holds the URL.
  }
}

export type Address = ReturnType<typeof parseAddress>;
