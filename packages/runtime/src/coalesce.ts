import { currentSpan, shared, type Span } from './tracing.ts';

/** A group that takes longer than this has probably met a dead or frozen replica, and stops holding up the next. */
const STALL_MS = 50;

interface Options {
  name: string;
  /** How many groups may be under way at once. A second one starts only when it is full or the first has stalled. */
  concurrency: number;
  maxGroup: number;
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
  { name, concurrency, maxGroup }: Options,
  work: (inputs: Input[]) => Promise<(Output | Error)[]>,
): (input: Input) => Promise<Output> {
  const waiting: Waiter<Input, Output>[] = [];
  let running = 0;
  let scheduled = false;
  let newestIsDone = true;
  let newest: unknown;
  const stall = setTimeout(() => {
    newestIsDone = true;
    schedule();
  }, STALL_MS).unref();

  function schedule() {
    if (scheduled || running >= concurrency || waiting.length < (newestIsDone ? 1 : maxGroup)) return;
    scheduled = true;
    // Everything that arrived in this turn of the event loop joins the group.
    setImmediate(() => void run());
  }

  async function run() {
    const group = (newest = waiting.splice(0, maxGroup));
    running++;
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
    running--;
    if (newest === group) [newestIsDone, newest] = [true, undefined];
    schedule();
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, span: currentSpan(), resolve, reject });
      schedule();
    });
}
