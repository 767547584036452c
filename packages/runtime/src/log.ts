import { messageOf } from '@assay/text';
import pino from 'pino';
import { currentTraceId } from './tracing.ts';

export type Log = pino.Logger;

const FLUSH_MS = 100;

/** Driver errors carry whole connections and query parameters, so only their words are logged. */
const describeError = (error: unknown) => ({
  message: messageOf(error),
  stack: error instanceof Error && error.name !== 'Unavailable' ? error.stack : undefined,
});

/** Lines are written in blocks, because a system call per request would cost more than the request. */
export function createLog(service: string, level: string): Log {
  const destination = pino.destination({ sync: true, minLength: 8192, periodicFlush: FLUSH_MS });
  process.once('exit', () => destination.flushSync());
  return pino(
    {
      level,
      base: { service },
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      mixin: () => ({ trace_id: currentTraceId() }),
    },
    destination,
  );
}
