import type { NatsSettings } from '@assay/runtime';
import { credsAuthenticator, type ConnectionOptions } from 'nats';
import type { Address } from './address.ts';
import { loadFile } from './setting-file.ts';

export type Login = Pick<ConnectionOptions, 'user' | 'pass' | 'token' | 'authenticator'>;

const readCreds = (path: string) =>
  loadFile('NATS_CREDS_FILE', path, 'a user JWT and its seed', (data) => {
    const authenticator = credsAuthenticator(data);
    authenticator('nonce'); // It parses the file only when it is asked to sign.
    return authenticator;
  });

/** What to log in with, and what to try if that is refused. Of several kinds, the server takes the one that it uses. */
export function loginsOf(settings: NatsSettings, address: Address): { login: Login; fallback?: Login } {
  const { NATS_USER, NATS_PASSWORD, NATS_TOKEN, NATS_CREDS_FILE } = settings;
  const login = {
    user: NATS_USER ?? address.user,
    pass: NATS_PASSWORD ?? address.pass,
    token: NATS_TOKEN,
    authenticator: NATS_CREDS_FILE ? readCreds(NATS_CREDS_FILE) : undefined,
  };
  if (!address.user || login.pass || NATS_USER || NATS_TOKEN || NATS_CREDS_FILE) return { login };
  // A lone name in the URL is a token, or a user without a password. The token goes first, as servers log user names.
  return { login: { token: address.user }, fallback: login };
}

/** The settings that supplied credentials. */
export function loginSettings(settings: NatsSettings, address: Address): string[] {
  const given = (['NATS_USER', 'NATS_PASSWORD', 'NATS_TOKEN', 'NATS_CREDS_FILE'] as const).filter(
    (name) => settings[name],
  );
  return address.user || address.pass ? ['NATS_URL', ...given] : given;
}
