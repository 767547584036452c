import { z } from 'zod';

const required = { error: (issue: { input: unknown }) => (issue.input === undefined ? 'is required' : undefined) };

/** Building blocks for settings, which all arrive as text. */
export const setting = {
  text: () => z.string(required),
  url: (protocol = /^https?$/) => z.url({ protocol, ...required }),
  port: () => z.coerce.number().int().min(0).max(65_535),
  count: () => z.coerce.number().int().positive(),
  amount: () => z.coerce.number().nonnegative(),
  seconds: () => z.coerce.number().positive().max(86_400),
  flag: () => z.stringbool(),
  list: <Item>(item: z.ZodType<Item, string>) =>
    z
      .string()
      .transform((text) => text.split(/[\s,]+/).filter(Boolean))
      .pipe(z.array(item)),
};

/** For all the streams together. With this, the share of dead letters holds the largest dead letter. */
export const MIN_STREAM_BYTES = 64 * 1024 ** 2;

export const NatsSettings = z.object({
  NATS_URL: setting.text(),
  NATS_USER: setting.text().optional(),
  NATS_PASSWORD: setting.text().optional(),
  NATS_TOKEN: setting.text().optional(),
  NATS_CREDS_FILE: setting.text().optional(),
  NATS_TLS_CA_FILE: setting.text().optional(),
  NATS_TLS_CERT_FILE: setting.text().optional(),
  NATS_TLS_KEY_FILE: setting.text().optional(),
  NATS_STREAM_REPLICAS: setting.count().max(5).default(1),
  NATS_MAX_BYTES: setting.count().min(MIN_STREAM_BYTES).optional(),
});
export type NatsSettings = z.infer<typeof NatsSettings>;

export const ServiceSettings = NatsSettings.extend({
  HOST: setting.text().default('0.0.0.0'),
  METRICS_PORT: setting.port().default(9464),
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  LOOP_STALL_SECONDS: setting.seconds().default(10),
});
export type ServiceSettings = z.infer<typeof ServiceSettings>;

export const DatabaseSettings = ServiceSettings.extend({
  DATABASE_URL: setting.url(/^postgres(ql)?$/),
  DATABASE_POOL_SIZE: setting.count().min(4).default(8),
  DATABASE_TIMEOUT_SECONDS: setting.seconds().default(5),
  DATABASE_LOCK_TIMEOUT_SECONDS: setting.seconds().default(2),
  DATABASE_BULK_TIMEOUT_SECONDS: setting.seconds().default(600),
});

/** An empty variable counts as unset. The error lists every problem and never repeats a value. */
export function parseSettings<Settings>(schema: z.ZodType<Settings>, env: NodeJS.ProcessEnv): Settings {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value !== '')));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`);
  throw new Error(`Bad settings. ${problems.join('; ')}`);
}
