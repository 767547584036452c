import { setTimeout as sleep } from 'node:timers/promises';
import { BadSetting, Unavailable, type Log, type NatsSettings } from '@assay/runtime';
import { connect, Events, type NatsConnection } from 'nats';
import type { z } from 'zod';
import { parseAddress } from './address.ts';
import { unlessTurnedDown } from './handshake.ts';
import { loginSettings, loginsOf } from './logins.ts';
import { connectionRefusal, isAuthError } from './refusals.ts';
import { tlsOf } from './tls.ts';

export type Settings = z.infer<typeof NatsSettings>;

export interface Link {
  nats: NatsConnection;
  log: Log | undefined;
  settings: Settings;
  /** Throws at once while the broker is away, where the client would queue the message and time out. */
  assertConnected: () => void;
}

async function dial(name: string, settings: Settings): Promise<NatsConnection> {
  const address = parseAddress(settings.NATS_URL);
  const { login, fallback } = loginsOf(settings, address);
  const tls = tlsOf(settings, address);
  const options = {
    name,
    servers: address.servers,
    tls,
    // Replies stay out of _INBOX, which pipeline users may read for their own acknowledgements.
    inboxPrefix: 'assay.inbox',
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 5000,
    timeout: 5000,
    noAsyncTraces: true,
  };
  try {
    const connecting = connect({ ...options, ...login }).catch((error: unknown) => {
      if (!fallback || !isAuthError(error)) throw error;
      return connect({ ...options, ...fallback });
    });
    return await (tls ? unlessTurnedDown(connecting, address.servers, tls) : connecting);
  } catch (error) {
    throw connectionRefusal(error, loginSettings(settings, address), tls !== undefined) ?? error;
  }
}

/** Throws BadSetting when trying again would not help. */
export async function openLink(name: string, settings: Settings, log?: Log): Promise<Link> {
  const nats = await dial(name, settings);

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

/** Waits for a broker that is away, and says why. A bad setting is no reason to wait. */
export async function awaitLink(name: string, settings: Settings, log: Log): Promise<Link> {
  for (; ; await sleep(1000)) {
    try {
      return await openLink(name, settings, log);
    } catch (err) {
      if (err instanceof BadSetting) throw err;
      log.warn({ err }, 'waiting for NATS');
    }
  }
}
