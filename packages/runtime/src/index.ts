export { coalesce } from './coalesce.ts';
export { DatabaseSettings, MIN_STREAM_BYTES, NatsSettings, parseSettings, ServiceSettings, setting } from './config.ts';
export { BadSetting, Rejected, Unavailable } from './errors.ts';
export { createLog, type Log } from './log.ts';
export { IDLE, type Loop } from './loop.ts';
export { counter, gauge, histogram } from './metrics.ts';
export { pacer, type Pacer } from './pacer.ts';
export { runService, type Service } from './service.ts';
export * as tracing from './tracing.ts';
