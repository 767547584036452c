import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@assay/text';
import type { z } from 'zod';
import { parseSettings, type ServiceSettings } from './config.ts';
import { BadSetting } from './errors.ts';
import { tuneHeap } from './heap.ts';
import { createLog, type Log } from './log.ts';
import { every, type Loop, type Task } from './loop.ts';
import { serveProbes } from './probes.ts';
import * as tracing from './tracing.ts';
import { watchedLoops, type Watch } from './watched-loops.ts';

const STOP_TIMEOUT_MS = 25_000;
const CHECK_TIMEOUT_MS = 2000;

export interface Service {
  name: string;
  log: Log;
  /** Stops run in reverse order, so what opened first closes last. */
  onStop: (stop: () => unknown) => void;
  /** The service is ready while no check throws. */
  readyWhen: (what: string, check: () => unknown) => void;
  /** A background loop that stops with the service. */
  every: (pauseMs: number, what: string, task: Task, watch?: Watch) => Loop;
}

async function problemWith(what: string, check: () => unknown): Promise<string[]> {
  const late = sleep(CHECK_TIMEOUT_MS, undefined, { ref: false }).then(() => [`${what}: no answer in time`]);
  const checked = Promise.resolve()
    .then(check)
    .then(
      () => [],
      (error) => [`${what}: ${messageOf(error)}`],
    );
  return Promise.race([checked, late]);
}

function exitForSettings(name: string, error: unknown): never {
  console.error(`${name} cannot start. ${messageOf(error)}`);
  process.exit(78); // EX_CONFIG: starting it again will not help.
}

export async function runService<Settings extends ServiceSettings>(
  name: string,
  schema: z.ZodType<Settings>,
  start: (service: Service, settings: Settings) => Promise<void>,
): Promise<void> {
  let settings: Settings;
  try {
    settings = parseSettings(schema, process.env);
  } catch (error) {
    exitForSettings(name, error);
  }

  tuneHeap();

  const log = createLog(name, settings.LOG_LEVEL);
  const stops: (() => unknown)[] = [];
  const checks = new Map<string, () => unknown>();
  const loops = watchedLoops(settings.LOOP_STALL_SECONDS * 1000);
  let phase: 'starting' | 'running' | 'stopping' = 'starting';

  async function stop(code: number) {
    if (phase === 'stopping') return;
    phase = 'stopping';
    log.info('stopping');
    setTimeout(() => process.exit(1), STOP_TIMEOUT_MS).unref();
    for (const step of stops.reverse()) {
      await Promise.resolve()
        .then(step)
        .catch((err: unknown) => log.warn({ err }, 'a step of the shutdown failed'));
    }
    process.exit(code);
  }

  process.on('SIGTERM', () => void stop(0));
  process.on('SIGINT', () => void stop(0));
  process.on('uncaughtException', (err) => {
    log.error({ err }, 'crashed');
    process.exit(1);
  });

  const service: Service = {
    name,
    log,
    onStop: (step) => void stops.push(step),
    readyWhen: (what, check) => void checks.set(what, check),
    every(pauseMs, what, task, watch) {
      const loop = every(pauseMs, what, log, task);
      loops.add(what, loop.progress, watch);
      stops.push(loop.stop);
      return loop;
    },
  };

  async function unready(): Promise<string[]> {
    if (phase !== 'running') return [phase];
    return [...(await Promise.all([...checks].map((check) => problemWith(...check)))).flat(), ...loops.stalled()];
  }

  try {
    stops.push(await tracing.start(name));
    await serveProbes(name, settings.HOST, settings.METRICS_PORT, { unready, dead: loops.hung });
    await start(service, settings);
    if (phase === 'starting') phase = 'running';
    log.info('started');
  } catch (err) {
    if (err instanceof BadSetting) exitForSettings(name, err);
    log.error({ err }, 'could not start');
    await stop(1);
  }
}
