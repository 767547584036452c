import type { Position } from '@assay/contracts';
import type { JsMsg, MsgHdrs, StoredMsg } from 'nats';

/** A message of a stream, whether a consumer was given it or read it by its sequence. */
export interface Message extends Position {
  subject: string;
  data: Uint8Array;
  headers: MsgHdrs | undefined;
}

export const fromDelivered = ({ subject, data, headers, info }: JsMsg): Message => ({
  subject,
  data,
  headers,
  sequence: info.streamSequence,
  timeUs: Math.round(info.timestampNanos / 1000),
});

/** Rounds the broker's nanoseconds as `fromDelivered` does, because the ids of events are made from the result. */
export function microsecondsOf(timestamp: string): number {
  const fraction = /\.(\d+)/.exec(timestamp)?.[1] ?? '';
  return Math.round(Number(`${Math.floor(Date.parse(timestamp) / 1000)}${fraction.padEnd(9, '0')}`) / 1000);
}

export const fromStored = ({ subject, data, header, seq, timestamp }: StoredMsg): Message => ({
  subject,
  data,
  headers: header,
  sequence: seq,
  timeUs: microsecondsOf(timestamp),
});
