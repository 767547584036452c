import type { Bus } from '@assay/bus';
import { ANSWER_DEADLINE_MS, isRefusal, type Admission } from '@assay/contracts';
import { Overloaded, Unavailable, type Service } from '@assay/runtime';
import { unauthorized } from '../http/input.ts';
import { Refusal, type Call } from '../http/reply.ts';
import { releases as openReleases } from './releases.ts';
import { reservations, type ReservedCalls } from './reservations.ts';

/** Batches and SBOMs are one request each but much more work, so checks under way are bounded too. */
const MAX_CALLS_IN_FLIGHT = 40_000;

function describeQuota(call: Call, { cap, period_end_ms }: Admission, remaining: number | null): void {
  if (cap !== null && remaining !== null) {
    call.headers['X-RateLimit-Limit'] = cap;
    call.headers['X-RateLimit-Remaining'] = remaining;
  }
  call.headers['X-RateLimit-Reset'] = period_end_ms / 1000;
}

function refusalOf(
  { needs }: Call,
  { slot, calls, admission: { cap, period_end_ms } }: ReservedCalls,
): Refusal | undefined {
  if (!isRefusal(slot)) return undefined;
  if (slot.refused === 'scope') {
    const scope = needs?.map((name) => `"${name}"`).join(' or ');
    return new Refusal(403, `This API key lacks the scope ${scope}, which this route needs. Use a key that has it.`);
  }
  const detail =
    slot.refused === 'rate'
      ? `Too many requests in one minute for this tier. Wait ${slot.retry_after_s} seconds, or put more items in each batch.`
      : `This request needs ${calls} ${calls === 1 ? 'call' : 'calls'}, and ${slot.remaining} of the monthly quota of ${cap} are left. ` +
        `Nothing was billed. The quota resets at ${new Date(period_end_ms).toISOString()}.`;
  return new Refusal(429, detail, { 'Retry-After': slot.retry_after_s });
}

export function openMeter(service: Service, bus: Bus) {
  const releases = openReleases(service, bus);
  const { admit, record } = reservations(bus, releases);
  let callsInFlight = 0;

  async function reserve(call: Call, calls: number): Promise<ReservedCalls> {
    const reserved = await admit({ credential: call.credential(), needs: call.needs, calls });
    if (isRefusal(reserved)) {
      if (reserved.refused === 'unknown_key') throw unauthorized('This API key is invalid or has been revoked.');
      if (reserved.refused === 'expired_key') throw unauthorized('This API key has expired. Create a new one.');
      throw new Refusal(410, {
        error: 'demo_key_retired',
        message: 'This key has been retired. Create a new one in the portal.',
      });
    }
    call.accountId = reserved.admission.account_id;
    describeQuota(call, reserved.admission, reserved.slot.remaining);
    const refusal = refusalOf(call, reserved);
    if (refusal) throw refusal;
    return reserved;
  }

  const authenticate = async (call: Call) => (await reserve(call, 0)).admission;

  return {
    authenticate,

    /** Reserves the calls, does the work, and returns its reply only after the call event is stored. */
    async billed<Reply>(call: Call, calls: number, work: () => Promise<Reply>): Promise<Reply> {
      if (callsInFlight + calls > MAX_CALLS_IN_FLIGHT) throw new Overloaded();
      const startedMs = performance.now();
      let reserved: ReservedCalls | undefined;
      callsInFlight += calls;
      try {
        reserved = await reserve(call, calls);
        const reply = await work();
        if (calls === 0) return reply;
        await record(reserved);
        // Past the deadline the reservation may have expired, and the answer would go unbilled.
        if (performance.now() - startedMs > ANSWER_DEADLINE_MS)
          throw new Unavailable('The request took too long. Nothing was billed; try again.');
        if (call.request.socket.destroyed) throw new Refusal(499, 'The client left before the answer.');
        return reply;
      } catch (error) {
        if (reserved && calls > 0) {
          const { remaining } = reserved.slot;
          describeQuota(call, reserved.admission, remaining === null ? null : remaining + calls);
          await releases.release({ id: reserved.reservation, slots: [reserved.index] });
        }
        throw error;
      } finally {
        callsInFlight -= calls;
      }
    },
  };
}

export type Meter = ReturnType<typeof openMeter>;
