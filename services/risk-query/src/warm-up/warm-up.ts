import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@assay/bus';
import { riskQuery, type CheckTuple } from '@assay/contracts';
import { pacer } from '@assay/runtime';
import { answer, type Answering } from '../checks/answer.ts';
import { encode } from '../checks/encode.ts';

const SLICE = 256;
const ASK_OTHERS_MS = 500;

/** Answers the checks for nobody, until the time is up. A replica that cannot do so is only slower, so it never throws. */
export async function warmUp(load: () => Promise<CheckTuple[]>, answering: Answering, seconds: number): Promise<void> {
  if (seconds === 0 || answering.view.dataset.notReady) return;
  const startedMs = performance.now();
  const pace = pacer();
  try {
    const checks = await load();
    let done = 0;
    while (done < checks.length && performance.now() - startedMs < seconds * 1000) {
      const slice = checks.slice(done, done + SLICE);
      await answer(slice, answering, pace, ({ result }) => encode(result));
      done += slice.length;
    }
    answering.log.info({ checks: done, of: checks.length, ms: Math.round(performance.now() - startedMs) }, 'warmed up');
  } catch (err) {
    answering.log.warn({ err }, 'could not warm up');
  }
}

/**
 * NATS shares requests among all replicas, ready or not. So one that is warming up leaves checks to the others, and
 * this resolves when it should take them: once it is warm, or as soon as no other answers.
 */
export async function untilWarmOrAlone(bus: Bus, warming: Promise<void>): Promise<void> {
  const warm = warming.then(() => true);
  const isAlone = () =>
    bus.request(riskQuery.check, [], ASK_OTHERS_MS).then(
      () => false,
      () => true,
    );
  for (;;) {
    if (await Promise.race([warm, isAlone()])) return;
    if (await Promise.race([warm, sleep(ASK_OTHERS_MS, false)])) return;
  }
}
