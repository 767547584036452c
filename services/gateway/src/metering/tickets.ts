import { randomUUID } from 'node:crypto';
import type { Bus } from '@assay/bus';
import {
  CALLS_RECORDED,
  envelope,
  isRefusal,
  metering,
  type Admission,
  type CallsRecorded,
  type Slot,
} from '@assay/contracts';
import { coalesce } from '@assay/runtime';
import type { Releases } from './releases.ts';

const GROUPING = { concurrency: 8, maxGroup: 512 };

interface Ask {
  credential: string;
  calls: number;
}

/** One request's place in a reservation. */
export interface Ticket {
  reservation: string;
  index: number;
  calls: number;
  slot: Slot;
  admission: Admission;
}

/** The two steps of the hot path that concern metering. Requests that wait together share a message in each. */
export function tickets(bus: Bus, releases: Releases) {
  const admit = coalesce<Ask, Ticket | { refused: 'unknown_key' | 'retired_key' }>(
    { name: 'admit', ...GROUPING },
    async (asks) => {
      const groups = new Map<string, { at: number; id: string; key_hash: string; calls: number[] }>();
      const places = asks.map(({ credential, calls }) => {
        const group = groups.get(credential) ?? { at: groups.size, id: randomUUID(), key_hash: credential, calls: [] };
        groups.set(credential, group);
        return { group, calls, index: group.calls.push(calls) - 1 };
      });

      const reservations = [...groups.values()];
      const admissions = await bus.request(metering.admit, reservations).catch((error: unknown) => {
        // Metering may have reserved before it fell silent.
        for (const { id, calls } of reservations) if (calls.some(Boolean)) void releases.release({ id });
        throw error;
      });
      return places.map(({ group, calls, index }) => {
        const admission = admissions[group.at];
        if (isRefusal(admission)) return admission;
        const slot = admission?.slots[index];
        return admission && slot
          ? { reservation: group.id, index, calls, slot, admission }
          : new Error('Metering left a request out');
      });
    },
  );

  const record = coalesce<Ticket, undefined>({ name: 'record', ...GROUPING }, async (answered) => {
    const reservations = new Map<string, CallsRecorded['reservations'][number]>();
    for (const { reservation: id, index, calls, admission } of answered) {
      const entry = reservations.get(id) ?? {
        id,
        account_id: admission.account_id,
        key_id: admission.key_id,
        slots: [],
        calls: 0,
      };
      reservations.set(id, entry);
      entry.slots.push(index);
      entry.calls += calls;
    }
    await bus.publish(CALLS_RECORDED, {
      ...envelope(CALLS_RECORDED),
      reservations: [...reservations.values()],
    } satisfies CallsRecorded);
    return answered.map(() => undefined);
  });

  return { admit, record };
}
