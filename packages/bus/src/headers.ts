import { tracing } from '@assay/runtime';
import { headers, type MsgHdrs } from 'nats';

/** The given headers and the current trace. Most messages have neither, and then carry no header block. */
export function headersOf(values: Record<string, string | undefined> = {}): MsgHdrs | undefined {
  let result: MsgHdrs | undefined;
  for (const [name, value] of Object.entries({ traceparent: tracing.traceparent(), ...values })) {
    if (value !== undefined) (result ??= headers()).set(name, value);
  }
  return result;
}

export const traceparentOf = (message: { headers?: MsgHdrs }) => message.headers?.get('traceparent') || undefined;
