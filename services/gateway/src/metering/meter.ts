import type { Bus } from '@assay/bus';
import { ANSWER_DEADLINE_MS, isRefusal, type Admission } from '@assay/contracts';
import { Unavailable, type Service } from '@assay/runtime';
import { assertCallerWaits, type Call, type Reply } from '../http/reply.ts';
import { describeQuota, refuseKey, refuseSlot } from './refusals.ts';
import { releases as openReleases } from './releases.ts';
import { reservations, type ReservedCalls } from './reservations.ts';

/** The body of a billed answer. */
export type Billed = Pick<Reply, 'body' | 'rest' | 'onUnfinished'>;

export function openMeter(service: Service, bus: Bus) {
  const releases = openReleases(service, bus);
  const { admit, record } = reservations(bus, releases);
  const release = ({ reservation, index }: ReservedCalls) => releases.release({ id: reservation, slots: [index] });

  async function reserve(call: Call, calls: number): Promise<ReservedCalls> {
    const credential = call.credential();
    const reserved = await admit({ credential, needs: call.needs, calls });
    if (isRefusal(reserved)) {
      call.share.forgetKey();
      throw refuseKey(reserved);
    }
    const { admission, slot } = reserved;
    try {
      call.share.identify(admission.account_id, credential);
    } catch (error) {
      if (calls > 0 && !isRefusal(slot)) await release(reserved);
      throw error;
    }
    describeQuota(call, admission, slot.remaining);
    if (isRefusal(slot)) throw refuseSlot(call, admission, slot, calls);
    return reserved;
  }

  const authenticate = async (call: Call) => (await reserve(call, 0)).admission;

  return {
    authenticate,

    /** Authenticates, and refuses an account that could not make even one call. */
    async requireQuota(call: Call): Promise<Admission> {
      const admission = await authenticate(call);
      if (admission.exhausted) throw refuseSlot(call, admission, admission.exhausted);
      return admission;
    },

    /** Reserves the calls, does the work, and returns its reply only after the call event is stored. */
    async billed(call: Call, calls: number, work: () => Promise<Billed>): Promise<Billed> {
      assertCallerWaits(call);
      const startedMs = performance.now();
      const reserved = await reserve(call, calls);
      try {
        assertCallerWaits(call);
        const reply = await work();
        if (calls === 0) return reply;
        await record(reserved);
        // Past the deadline the reservation may have expired, and the answer would go unbilled.
        if (performance.now() - startedMs > ANSWER_DEADLINE_MS)
          throw new Unavailable('The request took too long. Nothing was billed; try again.');
        assertCallerWaits(call);
        reply.onUnfinished = () => release(reserved);
        return reply;
      } catch (error) {
        if (calls > 0) {
          const { remaining } = reserved.slot;
          describeQuota(call, reserved.admission, remaining === null ? null : remaining + calls);
          await release(reserved);
        }
        throw error;
      }
    },
  };
}

export type Meter = ReturnType<typeof openMeter>;
