import { gauge } from './metrics.ts';
import type { Progress } from './progress.ts';

/** Far longer than a healthy run of an essential loop goes without a sign, so a restart is the quickest cure. */
const HUNG_MS = 300_000;

export interface Watch {
  /** The service is not ready while this loop is stalled, and not alive once it hangs. */
  essential?: boolean;
  /** For a loop whose work may show no progress for longer than others'. */
  stallMs?: number;
}

/** Tells the probes and the metrics about a service's loops. */
export function watchedLoops(defaultStallMs: number, now = () => performance.now()) {
  const loops: (Required<Watch> & { what: string; progress: Progress })[] = [];
  const isStalled = ({ progress, stallMs }: (typeof loops)[number]) => progress.stalledMs(now()) > stallMs;
  const describe = ({ what, progress }: (typeof loops)[number]) =>
    `${what}: no progress for ${Math.floor(progress.stalledMs(now()) / 1000)} s`;

  gauge('assay_loop_stalled', '1 when a background loop has work and makes no progress', ['loop'], () =>
    loops.map((loop) => [{ loop: loop.what }, Number(isStalled(loop))]),
  );

  return {
    add: (what: string, progress: Progress, { essential = false, stallMs = defaultStallMs }: Watch = {}) =>
      void loops.push({ what, progress, essential, stallMs }),
    stalled: () => loops.filter((loop) => loop.essential && isStalled(loop)).map(describe),
    hung: () => loops.filter(({ essential, progress }) => essential && progress.hungMs(now()) > HUNG_MS).map(describe),
  };
}
