import { createAccount, createKey, failuresOf, runJob, type BusClient } from '@assay/admin';
import { connectBus } from '@assay/bus';
import { isRefusal, metering, riskQuery, type Job, type JobRequest } from '@assay/contracts';
import { NatsSettings, parseSettings } from '@assay/runtime';
import { stackFileIn, type StackFile } from '@assay/terminal';
import { createContext, type Context } from './context.ts';
import { provideNats } from './nats.ts';
import { freePort, isFree } from './ports.ts';
import { providePostgres } from './postgres.ts';
import { assertReady, startServices } from './services.ts';
import { loadSecrets, lockData, saveSecrets, writePrivate, type Secrets } from './state.ts';

export interface StackOptions {
  dataDir: string;
  /** 0 picks a free one. */
  port: number;
  feeds?: string;
  live?: boolean;
  replicas?: number;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  say?: (line: string) => void;
  /** Told of an import's progress, and last of its result. */
  onJob?: (job: Job) => void;
}

/** The key that the banner shows. It is made once, and again if it has been revoked or its database replaced. */
async function firstKey(bus: BusClient, dataDir: string, secrets: Secrets) {
  const known = secrets.first_key;
  const keys = known && (await bus.request(metering.listKeys, { account_id: known.account_id }));
  const exists = known && keys && !isRefusal(keys);
  if (exists && keys.some(({ key_id, status }) => key_id === known.key_id && status === 'active')) return known;
  const first_key = exists
    ? await createKey(bus, known.account_id, 'Local')
    : await createAccount(bus, { name: 'Local', tier: 'platform_starter' });
  saveSecrets(dataDir, { ...secrets, first_key });
  return first_key;
}

async function loadData(context: Context, bus: BusClient, { feeds, live, onJob }: StackOptions): Promise<void> {
  const requests: JobRequest[] = [];
  if (feeds) requests.push({ kind: 'import', dir: feeds });
  if (live) requests.push({ kind: 'sync', scheduled: true });
  const failures = [];
  for (const request of requests.length > 0 ? requests : [{ kind: 'starter' } as const]) {
    const job = await runJob(bus, request, (update) => {
      context.check();
      onJob?.(update);
    });
    if (job.error) throw new Error(job.error);
    failures.push(...failuresOf(job));
  }
  const coverage = await context.until('risk-query', () => bus.request(riskQuery.coverage, {}, 10_000));
  if (coverage.ready && (failures.length === 0 || !coverage.dataset)) return;
  if (!live) {
    const waiting = coverage.feeds.filter(({ loaded }) => !loaded).map(({ feed }) => feed);
    throw new Error(
      failures.length > 0
        ? `The first import failed, so nothing can be answered yet. Fix or remove the file. ${failures.join('. ')}`
        : `The first import of ${waiting.join(', ')} has not finished. Start with --live or --feeds to finish it`,
    );
  }
  context.say(
    'The first sync has not finished. It is tried again on its schedule, and checks that need it are not judged until then.',
  );
  // The starter set answers meanwhile, so no probe tells when the sync is done.
  const synced = async () => {
    if (!(await bus.request(riskQuery.coverage, {}, 10_000)).ready) throw new Error('The first sync has not finished');
  };
  if (coverage.dataset) await context.until('risk-query', synced, Infinity);
}

/** Starts PostgreSQL, NATS and the services, and resolves once answers reflect all the data that was asked for. */
export async function startStack(options: StackOptions) {
  const { dataDir, env, say = () => {} } = options;
  const context = createContext(dataDir, env, say, options.signal);
  const { supervisor } = context;
  try {
    context.onStop(lockData(dataDir));
    const port = options.port || (await freePort());
    if (!(await isFree(port))) throw new Error(`Port ${port} is in use. Choose another with --port`);

    const secrets = loadSecrets(dataDir);
    const NATS_URL = await provideNats(context);
    const DATABASE_URL = await providePostgres(context, secrets.postgres_password);
    const natsSettings = parseSettings(NatsSettings, { ...env, NATS_URL });
    const bus = await context.until(
      env.NATS_URL ? 'The broker at NATS_URL' : 'NATS',
      () => connectBus('stack', natsSettings),
      30_000,
    );
    context.onStop(() => bus.close());

    const defaults = {
      WEBHOOK_ENCRYPTION_KEY: secrets.webhook_encryption_key,
      SHUTDOWN_DELAY_MS: '200',
      PUBLIC_URL: `http://127.0.0.1:${port}`,
    };
    const fixed = {
      NATS_URL,
      DATABASE_URL,
      FEEDS_LIVE: String(options.live ?? false),
      FEEDS_STARTER: 'false',
      FEEDS_DIR: '',
    };
    const { metricsPorts, urls } = await startServices(
      context,
      { ...defaults, ...env, ...fixed },
      port,
      options.replicas ?? 1,
    );
    const ready = (name: string, timeoutMs?: number) =>
      context.until(name, () => assertReady(metricsPorts[name] ?? 0), timeoutMs);

    await ready('ingest');
    await loadData(context, bus, options);
    for (const name of Object.keys(metricsPorts)) await ready(name, options.live ? Infinity : undefined);
    const { api_key, account_id } = await context.until('metering', () => firstKey(bus, dataDir, secrets));

    const describe = (): StackFile => ({
      url: urls[0] ?? '',
      api_key,
      account_id,
      nats_url: NATS_URL,
      database_url: DATABASE_URL,
      pids: supervisor.pids,
      metrics_ports: metricsPorts,
    });
    supervisor.onChange = () => writePrivate(stackFileIn(dataDir), describe());
    supervisor.onChange();
    return { ...describe(), dataDir, urls, bus, supervisor, ready, stop: () => context.close() };
  } catch (error) {
    await context.close();
    throw error;
  }
}

export type Stack = Awaited<ReturnType<typeof startStack>>;
