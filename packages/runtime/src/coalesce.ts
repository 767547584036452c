import { currentSpan, shared, type Span } from './tracing.ts';

interface Options {
  name: string;
  /** How many groups may be under way at once. */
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
 * Calls that wait at the same moment share one run of `work`, with no timer: an idle system sends each call alone and
 * a busy one sends large groups. `work` returns an output per input, and an Error in its place fails only that call.
 */
export function coalesce<Input, Output>(
  { name, concurrency, maxGroup }: Options,
  work: (inputs: Input[]) => Promise<(Output | Error)[]>,
): (input: Input) => Promise<Output> {
  const waiting: Waiter<Input, Output>[] = [];
  let running = 0;
  let scheduled = false;

  function schedule() {
    if (scheduled || running >= concurrency || waiting.length === 0) return;
    scheduled = true;
    // Everything that arrived in this turn of the event loop joins the group.
    setImmediate(() => void run());
  }

  async function run() {
    scheduled = false;
    running++;
    const group = waiting.splice(0, maxGroup);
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
    schedule();
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, span: currentSpan(), resolve, reject });
      schedule();
    });
}
