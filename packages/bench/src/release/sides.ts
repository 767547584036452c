import { startCheckout, type RunningCheckout } from '@assay/testing';
import type { Target } from '../lib/load.ts';

/** A running stack, and a key for it that has no cap. */
export type Side = Target & Pick<RunningCheckout, 'pids'>;
export type Sides = Record<'ours' | 'theirs', Side>;

/** Starts both checkouts on the same feeds, or on the starter set, and stops them after `work`. */
export async function sideBySide(
  roots: Record<keyof Sides, string>,
  feeds: string | undefined,
  work: (sides: Sides) => Promise<void>,
): Promise<void> {
  const running: RunningCheckout[] = [];
  async function start(root: string): Promise<Side> {
    const stack = await startCheckout(root, { feeds });
    running.push(stack);
    const account = await stack.cli<{ api_key: string }>('account', 'create', '--name', 'Bench', '--tier', 'platform');
    return { url: stack.url, key: account.api_key, pids: stack.pids };
  }
  try {
    await work({ ours: await start(roots.ours), theirs: await start(roots.theirs) });
  } finally {
    await Promise.all(running.map((stack) => stack.stop()));
  }
}
