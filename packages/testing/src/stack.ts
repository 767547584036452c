import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAccount, createKey } from '@assay/admin';
import type { Tier } from '@assay/api';
import type { Job, KeyLimits } from '@assay/contracts';
import { startStack, type StackOptions } from '@assay/stack';
import { apiClient } from './api.ts';
import { bareNats } from './bare-nats.ts';
import { cleanEnv, cliFor } from './command.ts';
import { contractOf } from './contract.ts';
import { query, testDatabase } from './database.ts';
import { scratchDir } from './paths.ts';
import { eventually } from './wait.ts';

interface Options extends Partial<StackOptions> {
  /** Uses the servers at DATABASE_URL and NATS_URL, if set. Only for the one stack that kills no server. */
  givenServers?: boolean;
}

/** A whole stack on free ports and in a scratch folder, with the handles that tests need. */
export async function testStack({ givenServers, ...options }: Options = {}) {
  const database = givenServers && process.env.DATABASE_URL ? await testDatabase() : undefined;
  const given = { DATABASE_URL: database?.url, NATS_URL: givenServers ? process.env.NATS_URL : undefined };
  const jobs: Job[] = [];
  const stack = await startStack({
    dataDir: options.dataDir ?? scratchDir(),
    port: 0,
    onJob: (job) => void (job.state === 'done' && jobs.push(job)),
    ...options,
    env: { ...cleanEnv(), ...given, ...options.env },
  });
  const nats = await bareNats(stack.nats_url, { user: options.env?.NATS_USER, pass: options.env?.NATS_PASSWORD });
  const contract = await contractOf(stack.url);
  /** Every answer that a client gets is held to the OpenAPI document. */
  const client = (key: string | undefined) => apiClient(stack.url, key, contract.observe);
  const signal = (name: string, kind: NodeJS.Signals) => process.kill(stack.supervisor.pids[name] ?? NaN, kind);

  return {
    ...stack,
    /** What the imports at start-up reported. */
    jobs,
    nats,
    contract,
    api: client(stack.api_key),
    client,
    ...cliFor(stack.dataDir),
    signal,
    sql: <Row>(text: string, values?: unknown[]) => query<Row>(stack.database_url, text, values),
    metrics: async (name: string) => (await fetch(`http://127.0.0.1:${stack.metrics_ports[name]}/metrics`)).text(),
    logs: () =>
      readdirSync(join(stack.dataDir, 'logs'))
        .map((file) => readFileSync(join(stack.dataDir, 'logs', file), 'utf8'))
        .join(''),

    async account(tier: Tier, name = 'Test') {
      const created = await createAccount(stack.bus, { name, tier });
      async function another(limits: Partial<KeyLimits> = {}) {
        const key = await createKey(stack.bus, created.account_id, 'Another', {
          scopes: [],
          expires_at: null,
          ...limits,
        });
        return client(key.api_key);
      }
      return { ...created, ...client(created.api_key), another };
    },

    /** Sends a signal, and resolves when the process has been replaced and every service is ready. */
    async restart(name: string, kind: NodeJS.Signals = 'SIGKILL'): Promise<void> {
      const before = stack.supervisor.pids[name];
      signal(name, kind);
      await eventually(() => {
        if ([undefined, before].includes(stack.supervisor.pids[name]))
          throw new Error(`${name} has not been restarted`);
      });
      for (const service of Object.keys(stack.metrics_ports)) await stack.ready(service);
    },

    async stop(): Promise<void> {
      const streams = given.NATS_URL ? await nats.assayStreams() : [];
      await stack.stop();
      for (const stream of streams) await nats.manager.streams.delete(stream);
      await nats.close();
      await database?.stop();
    },
  };
}

export type TestStack = Awaited<ReturnType<typeof testStack>>;
