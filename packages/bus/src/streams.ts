import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { STREAMS, type Consumer, type StreamName } from '@assay/contracts';
import { Rejected, tracing, Unavailable } from '@assay/runtime';
import { decodeText } from '@assay/text';
import { AckPolicy, DeliverPolicy, ErrorCode, nanos, NatsError, type MsgHdrs } from 'nats';
import { maxPayload, type Link } from './connection.ts';
import { headersOf } from './headers.ts';
import { createStream } from './create-stream.ts';
import { isMissing, jetStreamCode } from './refusals.ts';
import { trim } from './trim.ts';

const API_TIMEOUT_MS = 3000;
/** How long the broker waits for a dead replica before it gives the message to another. */
export const ACK_WAIT_MS = 3000;
/**
 * nats-server 2.9 reports a stream as gone before it has removed the stream's folder. One that is made again in that
 * time loses its files, and accepts events that it can never deliver.
 */
const DELETION_GRACE_MS = 1500;
const ROOM_WAIT_MS = 30_000;
const ROOM_POLL_MS = 100;
const ENCODING_HEADER = 'Content-Encoding';
const MAX_INFLATED_BYTES = 64 * 1024 * 1024;

export function decodeEvent(data: Uint8Array, headers: MsgHdrs | undefined): unknown {
  const zipped = headers?.get(ENCODING_HEADER) === 'gzip';
  return JSON.parse(decodeText(zipped ? gunzipSync(data, { maxOutputLength: MAX_INFLATED_BYTES }) : data));
}

const STORE_FAILED = 10077;
const isFull = (error: unknown) =>
  jetStreamCode(error) === STORE_FAILED && /maximum bytes/.test((error as NatsError).api_error?.description ?? '');

const streamOf = (subject: string) =>
  (Object.keys(STREAMS) as StreamName[]).find((name) => subject.startsWith(STREAMS[name].subjects.slice(0, -1)));

const unavailable = (cause: unknown) =>
  cause instanceof Unavailable
    ? cause
    : new Unavailable('The event stream is unavailable. Try again shortly.', { cause });

export async function streams(link: Link) {
  const manager = await link.nats.jetstreamManager({ timeout: API_TIMEOUT_MS, checkAPI: false });
  const client = link.nats.jetstream({ timeout: API_TIMEOUT_MS });

  const seen = new Set<StreamName>();

  /** Makes a stream that is missing. One that exists is left as its operator has set it. */
  async function ensureStream(name: StreamName) {
    const info = await manager.streams.info(name).catch(async (error: unknown) => {
      if (!isMissing(error)) throw error;
      if (seen.has(name)) await sleep(DELETION_GRACE_MS);
      return createStream(manager, name, link.settings);
    });
    seen.add(name);
    return info;
  }

  async function ensureConsumer({ stream, name, filter, ordered }: Consumer) {
    await ensureStream(stream);
    await manager.consumers.info(stream, name).catch((error: unknown) => {
      if (!isMissing(error)) throw error;
      return manager.consumers.add(stream, {
        durable_name: name,
        filter_subject: filter,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(ACK_WAIT_MS),
        deliver_policy: DeliverPolicy.All,
        max_ack_pending: ordered ? 1 : 4096,
      });
    });
    return client.consumers.get(stream, name);
  }

  /** Sends again for as long as room can be made in a full stream, or may be waited for. */
  async function sendWithRoom(stream: StreamName, bytes: number, send: () => Promise<unknown>, waiting?: AbortSignal) {
    for (const deadline = Date.now() + (waiting ? ROOM_WAIT_MS : API_TIMEOUT_MS); ;) {
      const trimmed = await trim(manager, await manager.streams.info(stream), bytes);
      if (!trimmed && waiting) await sleep(ROOM_POLL_MS, undefined, { signal: waiting });
      try {
        return await send();
      } catch (error) {
        if (!isFull(error)) throw error;
        if (Date.now() > deadline || !(trimmed || waiting))
          throw new Error(`The stream ${stream} is full`, { cause: error });
      }
    }
  }

  /**
   * Resolves once the stream has stored the event. An event that would not fit in a message is compressed, and Rejected
   * if it still does not. With `waitForRoom`, a full stream's consumers get time to catch up, until that signal aborts.
   */
  async function publish(
    subject: string,
    event: object | string,
    { waitForRoom }: { waitForRoom?: AbortSignal } = {},
  ): Promise<void> {
    let data: Uint8Array = Buffer.from(typeof event === 'string' ? event : JSON.stringify(event));
    const compressed = data.length > maxPayload(link);
    if (compressed) data = gzipSync(data);
    if (data.length > maxPayload(link))
      throw new Rejected(
        'too_large',
        `The event has ${data.length} bytes when compressed, too many for the broker's max_payload`,
      );

    return tracing.outgoing(`publish ${subject}`, { 'messaging.system': 'nats' }, async () => {
      const send = () =>
        client.publish(subject, data, { headers: headersOf({ [ENCODING_HEADER]: compressed ? 'gzip' : undefined }) });
      try {
        link.assertConnected();
        await send().catch(async (error: unknown) => {
          const stream = streamOf(subject);
          if (stream && isFull(error)) return sendWithRoom(stream, data.length, send, waitForRoom);
          if (!stream || !(error instanceof NatsError) || error.code !== String(ErrorCode.NoResponders)) throw error;
          await ensureStream(stream);
          await send();
        });
      } catch (error) {
        throw unavailable(error);
      }
    });
  }

  async function progress({ stream, name }: Consumer) {
    link.assertConnected();
    const { num_pending, num_ack_pending, ack_floor } = await manager.consumers.info(stream, name);
    return { backlog: num_pending + num_ack_pending, floor: ack_floor.stream_seq };
  }

  /** Resolves once the consumer has applied everything that its stream holds at this moment. */
  async function caughtUp(consumer: Consumer, timeoutMs: number): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    try {
      link.assertConnected();
      await ensureConsumer(consumer);
      const { state } = await manager.streams.info(consumer.stream);
      for (let pauseMs = 2; Date.now() < deadline; pauseMs = Math.min(pauseMs * 2, 50)) {
        const { backlog, floor } = await progress(consumer);
        if (backlog === 0 || floor >= state.last_seq) return;
        await sleep(pauseMs);
      }
    } catch (error) {
      throw unavailable(error);
    }
    throw new Unavailable(`The ${consumer.name} service is behind on its events. Try again shortly.`);
  }

  return { manager, ensureStream, ensureConsumer, publish, progress, caughtUp };
}

export type Streams = Awaited<ReturnType<typeof streams>>;
