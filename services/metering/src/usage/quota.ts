import type { Tier } from '@assay/api';
import type { Slot } from '@assay/contracts';
import { periodAt } from './period.ts';
import { TIERS } from './tiers.ts';

const MINUTE_MS = 60_000;

/** One account's count, across its keys. */
export interface Meter {
  periodStartMs: number;
  /** Calls billed in this period, and calls reserved but not yet settled. */
  taken: number;
  /** When its latest requests were admitted, oldest first. Kept only on tiers with a per-minute limit. */
  recentMs: number[];
}

interface Subscriber {
  tier: Tier;
  createdAt: Date;
}

/** Decides, in order, on requests that need the given numbers of calls. A request is admitted whole or not at all. */
export function admit({ tier, createdAt }: Subscriber, meter: Meter, requests: number[], clockMs: number) {
  const { monthlyCalls: cap, requestsPerMinute } = TIERS[tier];
  // A replica whose clock is behind must not reopen a period that another has closed.
  const nowMs = Math.max(clockMs, meter.periodStartMs);
  const period = periodAt(createdAt, nowMs);
  const recentMs = meter.recentMs.filter((atMs) => atMs > nowMs - MINUTE_MS);
  let taken = period.startMs === meter.periodStartMs ? meter.taken : 0;

  const remaining = () => (cap === null ? null : Math.max(0, cap - taken));
  const refuse = (refused: 'quota' | 'rate', untilMs: number) => ({
    refused,
    remaining: remaining(),
    retry_after_s: Math.ceil((untilMs - nowMs) / 1000),
  });

  const slots = requests.map((calls): Slot => {
    if (calls === 0) return { remaining: remaining() };
    const windowOpensMs = requestsPerMinute === null ? 0 : (recentMs.at(-requestsPerMinute) ?? -Infinity) + MINUTE_MS;
    if (cap !== null && taken + calls > cap) return refuse('quota', Math.max(period.endMs, windowOpensMs));
    if (windowOpensMs > nowMs) return refuse('rate', windowOpensMs);
    taken += calls;
    if (requestsPerMinute !== null) recentMs.push(nowMs);
    return { remaining: remaining() };
  });
  return { slots, cap, period, nowMs, meter: { periodStartMs: period.startMs, taken, recentMs } };
}
