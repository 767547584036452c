import { MAX_SBOM_COMPONENTS } from '@assay/api';
import { setting } from '@assay/runtime';
import { z } from 'zod';

/** docs/limits.md explains each. The least values leave room for the largest request. */
export const LimitSettings = z.object({
  MAX_IN_FLIGHT: setting.count().default(1024),
  MAX_CHECKS_IN_FLIGHT: setting.count().gt(MAX_SBOM_COMPONENTS).default(40_000),
  MAX_MB_IN_FLIGHT: setting.count().min(32).default(128),
  CHECKS_AT_ONCE_ALONE: setting.count().default(8000),
  CHECKS_AT_ONCE_SHARED: setting.count().default(400),
  TURN_REST_MS: setting.amount().max(1000).default(20),
  QUEUE_TIMEOUT_SECONDS: setting.seconds().default(10),
  BODY_TIMEOUT_SECONDS: setting.seconds().default(30),
  ANSWER_TIMEOUT_SECONDS: setting.seconds().default(300),
  CLIENT_STALL_SECONDS: setting.seconds().default(15),
  CLIENT_MIN_BYTES_PER_SECOND: setting.count().default(16_384),
});
export type LimitSettings = z.infer<typeof LimitSettings>;
