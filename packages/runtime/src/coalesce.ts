import { currentSpan, shared, type Span } from './tracing.ts';

/** A group that takes longer than this has probably met a dead or frozen replica, and stops holding up the next. */
const STALL_MS = 50;

interface Options {
  name: string;
  /** How many groups may be under way at once. A second one starts only when it is full or the first has stalled. */
  concurrency: number;
  maxGroup: number;
  /** A group that has taken this long no longer counts as under way. The caller must bound the calls itself. */
  overdueMs?: number;
}

interface Waiter<Input, Output> {
  input: Input;
  span: Span | undefined;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

/**
 * Groups calls into shared runs of `work`. An idle system sends a call at once, and only calls that would have to wait
 * anyway are grouped. `work` returns an output per input, and an Error in its place fails only that call.
 */
export function coalesce<Input, Output>(
  { name, concurrency, maxGroup, overdueMs }: Options,
  work: (inputs: Input[]) => Promise<(Output | Error)[]>,
): (input: Input) => Promise<Output> {
  const waiting: Waiter<Input, Output>[] = [];
  const running = new Set<object>();
  let scheduled = false;
  let newestIsDone = true;
  let newest: unknown;
  const stall = setTimeout(() => {
    newestIsDone = true;
    schedule();
  }, STALL_MS).unref();

  function schedule() {
    if (scheduled || running.size >= concurrency || waiting.length < (newestIsDone ? 1 : maxGroup)) return;
    scheduled = true;
    // Everything that arrived in this turn of the event loop joins the group.
    setImmediate(() => void run());
  }

  async function run() {
    const group = (newest = waiting.splice(0, maxGroup));
    running.add(group);
    const overdue = overdueMs && setTimeout(() => running.delete(group) && schedule(), overdueMs);
    scheduled = newestIsDone = false;
    stall.refresh();
    schedule();
    try {
      const outputs = await shared(name, group, () => work(group.map(({ input }) => input)));
      if (outputs.length !== group.length)
        throw new Error(`${name} gave ${outputs.length} results for ${group.length}`);
      outputs.forEach((output, at) =>
        output instanceof Error ? group[at]?.reject(output) : group[at]?.resolve(output),
      );
    } catch (error) {
      for (const waiter of group) waiter.reject(error);
    }
    clearTimeout(overdue);
    running.delete(group);
    if (newest === group) [newestIsDone, newest] = [true, undefined];
    schedule();
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, span: currentSpan(), resolve, reject });
      schedule();
    });
}
