// What metering's decisions become in HTTP.
import type { Admission, KeyRefusal, Slot } from '@assay/contracts';
import { unauthorized } from '../http/input.ts';
import { Refusal, type Call } from '../http/reply.ts';

export function describeQuota(call: Call, { cap, period_end_ms }: Admission, remaining: number | null): void {
  if (cap !== null && remaining !== null) {
    call.headers['X-RateLimit-Limit'] = cap;
    call.headers['X-RateLimit-Remaining'] = remaining;
  }
  call.headers['X-RateLimit-Reset'] = period_end_ms / 1000;
}

export function refuseKey({ refused }: KeyRefusal): Refusal {
  if (refused === 'unknown_key') return unauthorized('This API key is invalid or has been revoked.');
  if (refused === 'expired_key') return unauthorized('This API key has expired. Create a new one.');
  return new Refusal(410, {
    error: 'demo_key_retired',
    message: 'This key has been retired. Create a new one in the portal.',
  });
}

const describeNeed = (calls: number | undefined) =>
  calls === undefined ? 'at least 1 call' : `${calls} ${calls === 1 ? 'call' : 'calls'}`;

/** `calls` is undefined for a request whose body has not been read. */
export function refuseSlot(
  { needs }: Call,
  { cap, period_end_ms }: Admission,
  slot: Extract<Slot, { refused: string }>,
  calls?: number,
): Refusal {
  if (slot.refused === 'scope') {
    const scope = needs?.map((name) => `"${name}"`).join(' or ');
    return new Refusal(403, `This API key lacks the scope ${scope}, which this route needs. Use a key that has it.`);
  }
  const detail =
    slot.refused === 'rate'
      ? `Too many requests in one minute for this tier. Wait ${slot.retry_after_s} seconds, or put more items in each batch.`
      : `This request needs ${describeNeed(calls)}, and ${slot.remaining} of the monthly quota of ${cap} are left. ` +
        `Nothing was billed. The quota resets at ${new Date(period_end_ms).toISOString()}.`;
  return new Refusal(429, detail, { 'Retry-After': slot.retry_after_s });
}
