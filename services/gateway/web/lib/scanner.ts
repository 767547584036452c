// The page's end of the worker that scans. Its bundle is large, and is fetched only when a file or a report needs it.
import { wrap, type Remote } from 'comlink';
import type { Scanner } from '../scan/worker.ts';

const SCRIPT = '/portal/assets/scan.js';

type TrustedTypes = { createPolicy(name: string, rules: object): { createScriptURL(url: string): string } };

/** The content security policy takes a script's address only from such a policy. This one gives no other. */
const policy = (globalThis as { trustedTypes?: TrustedTypes }).trustedTypes?.createPolicy('scan', {
  createScriptURL: () => SCRIPT,
});

let running: { worker: Worker; scanner: Remote<Scanner>; broken: Promise<never> } | undefined;

/** Ends the worker, and with it all that it holds. */
export function endScanner(): void {
  running?.worker.terminate();
  running = undefined;
}

function start() {
  const worker = new Worker(policy?.createScriptURL(SCRIPT) ?? SCRIPT, { type: 'module' });
  const broken = new Promise<never>((_, reject) =>
    worker.addEventListener('error', () => {
      endScanner();
      reject(new Error('The reader of files could not be loaded. Check your connection and try again.'));
    }),
  );
  return { worker, scanner: wrap<Scanner>(worker), broken };
}

/** A call to a worker that could not be loaded would never end, so this one fails then. */
export function withScanner<Value>(use: (scanner: Remote<Scanner>) => Promise<Value>): Promise<Value> {
  running ??= start();
  return Promise.race([use(running.scanner), running.broken]);
}
