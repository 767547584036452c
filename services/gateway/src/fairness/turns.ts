import { Overloaded } from './overloaded.ts';

/** An account counts as alone once no other has called for this long. */
const ALONE_AFTER_MS = 10_000;

export interface TurnLimits {
  /** How many checks of one account the other services work on at a time. */
  alone: number;
  shared: number;
  /** Beside other accounts, one with a queue rests after a turn for as long as that took, up to this. */
  restMs: number;
}

interface Queue {
  running: number;
  waiting: Set<{ checks: number; start: () => void }>;
}

function wait({ waiting }: Queue, checks: number, patienceMs: number): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<void>((start, refuse) => {
    const entry = { checks, start };
    waiting.add(entry);
    if (patienceMs < Infinity)
      timer = setTimeout(() => waiting.delete(entry) && refuse(new Overloaded('turn')), patienceMs);
  }).finally(() => clearTimeout(timer));
}

/** Each account's bulk work waits in a queue of its own, so that it never stands before another account's. */
export function turns({ alone, shared, restMs }: TurnLimits, now = () => performance.now()) {
  const queues = new Map<string, Queue>();
  let lastCaller: string | undefined;
  let sharedUntilMs = -Infinity;

  const isShared = () => queues.size > 1 || now() < sharedUntilMs;

  /** Work that is larger than the limit runs by itself. */
  const hasRoom = ({ running }: Queue, checks: number) =>
    running === 0 || running + checks <= (isShared() ? shared : alone);

  function endTurn(account: string, queue: Queue, checks: number): void {
    queue.running -= checks;
    for (const next of queue.waiting) {
      if (!hasRoom(queue, next.checks)) return;
      queue.waiting.delete(next);
      queue.running += next.checks;
      next.start();
    }
    if (queue.running === 0) queues.delete(account);
  }

  return {
    noteCaller(account: string): void {
      if (account !== (lastCaller ?? account)) sharedUntilMs = now() + ALONE_AFTER_MS;
      lastCaller = account;
    },

    /** Runs `work` in its turn. It is refused if that has not come within `patienceMs`. */
    async run<Result>(account: string, checks: number, patienceMs: number, work: (waited: boolean) => Promise<Result>) {
      const queue = queues.get(account) ?? { running: 0, waiting: new Set() };
      queues.set(account, queue);
      const waited = queue.waiting.size > 0 || !hasRoom(queue, checks);
      if (waited) await wait(queue, checks, patienceMs);
      else queue.running += checks;
      const startedMs = now();
      try {
        return await work(waited);
      } finally {
        const rest = queue.waiting.size > 0 && isShared() ? Math.min(now() - startedMs, restMs) : 0;
        if (rest > 0) setTimeout(endTurn, rest, account, queue, checks);
        else endTurn(account, queue, checks);
      }
    },
  };
}
