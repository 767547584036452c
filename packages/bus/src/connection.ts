import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable, type Log, type NatsSettings } from '@assay/runtime';
import { connect, credsAuthenticator, Events, NatsError, type NatsConnection } from 'nats';
import type { z } from 'zod';

export type Settings = z.infer<typeof NatsSettings>;

export interface Link {
  nats: NatsConnection;
  log: Log | undefined;
  settings: Settings;
  /** Throws at once while the broker is away, where the client would queue the message and time out. */
  assertConnected: () => void;
}

function serversOf({ NATS_URL }: Settings) {
  const urls = NATS_URL.split(',').map((url) => new URL(url.includes('://') ? url.trim() : `nats://${url.trim()}`));
  const [user, pass] = [urls[0]?.username, urls[0]?.password].map(
    (part) => decodeURIComponent(part ?? '') || undefined,
  );
  return { servers: urls.map(({ host }) => host), user, pass, secure: urls[0]?.protocol === 'tls:' };
}

export async function openLink(name: string, settings: Settings, log?: Log): Promise<Link> {
  const { servers, user, pass, secure } = serversOf(settings);
  const files = {
    caFile: settings.NATS_TLS_CA_FILE,
    certFile: settings.NATS_TLS_CERT_FILE,
    keyFile: settings.NATS_TLS_KEY_FILE,
  };
  const nats = await connect({
    name,
    servers,
    user: settings.NATS_USER ?? user,
    pass: settings.NATS_PASSWORD ?? pass,
    authenticator: settings.NATS_CREDS_FILE ? credsAuthenticator(readFileSync(settings.NATS_CREDS_FILE)) : undefined,
    ...(secure || files.caFile || files.certFile ? { tls: files } : {}),
    // Replies stay out of _INBOX, which pipeline users may read for their own acknowledgements.
    inboxPrefix: 'assay.inbox',
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 5000,
    timeout: 5000,
    noAsyncTraces: true,
  });

  let connected = true;
  void (async () => {
    for await (const { type, data } of nats.status()) {
      if (type === Events.Disconnect) log?.warn('lost the connection to NATS');
      else if (type === Events.Reconnect) log?.info('connected to NATS again');
      else if (type === Events.Error) log?.error({ reason: data }, 'NATS refused something');
      if (type === Events.Disconnect || type === Events.Reconnect) connected = type === Events.Reconnect;
    }
  })();

  return {
    nats,
    log,
    settings,
    assertConnected() {
      if (!connected || nats.isClosed()) throw new Unavailable('The message broker is unreachable. Try again shortly.');
    },
  };
}

/** The most that fits in one message beside its headers. */
export const maxPayload = ({ nats }: Link) => (nats.info?.max_payload ?? 1024 * 1024) - 4096;

/** Waits for a broker that is away, and says why. Refused credentials are no reason to wait. */
export async function awaitLink(name: string, settings: Settings, log: Log): Promise<Link> {
  for (; ; await sleep(1000)) {
    try {
      return await openLink(name, settings, log);
    } catch (err) {
      if (err instanceof NatsError && err.isAuthError()) throw err;
      log.warn({ err }, 'waiting for NATS');
    }
  }
}
