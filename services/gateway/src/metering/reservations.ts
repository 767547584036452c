import { randomUUID } from 'node:crypto';
import type { Bus } from '@assay/bus';
import {
  CALLS_RECORDED,
  envelope,
  isBusy,
  isRefusal,
  metering,
  type Admission,
  type Ask,
  type Busy,
  type CallsRecorded,
  type KeyRefusal,
  type Slot,
} from '@assay/contracts';
import { coalesce, Unavailable } from '@assay/runtime';
import { inLanes } from '../fairness/lanes.ts';
import type { Releases } from './releases.ts';

const GROUPING = { concurrency: 8, maxGroup: 512 };
const CONTENDED_MS = 1000;

interface QuotaRequest {
  credential: string;
  needs: Ask['needs'];
  calls: number;
}

/** One request's place in a reservation. */
export interface ReservedCalls {
  reservation: string;
  index: number;
  calls: number;
  slot: Slot;
  admission: Admission;
}

type Outcome = ReservedCalls | KeyRefusal | Busy;

/** Reserves quota before a check, and records the calls after it. Requests that wait together share one message. */
export function reservations(bus: Bus, releases: Releases) {
  const admitting = (if_locked: Ask['if_locked']) => async (requests: QuotaRequest[]) => {
    const groups = new Map<string, Ask & { at: number }>();
    const places = requests.map(({ credential, needs, calls }) => {
      const name = `${credential} ${needs?.join()}`;
      const group = groups.get(name) ?? {
        at: groups.size,
        id: randomUUID(),
        key_hash: credential,
        needs,
        if_locked,
        calls: [],
      };
      groups.set(name, group);
      return { group, calls, index: group.calls.push(calls) - 1 };
    });

    const wanted = [...groups.values()];
    const admissions = await bus.request(metering.admit, wanted).catch((error: unknown) => {
      // Metering may have made the reservations although its reply never came.
      for (const { id, calls } of wanted) if (calls.some(Boolean)) void releases.release({ id });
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
  };
  const admitTogether = coalesce<QuotaRequest, Outcome>({ name: 'admit', ...GROUPING }, admitting('skip'));
  const admitApart = inLanes<QuotaRequest, Outcome>({ name: 'admit', ...GROUPING, concurrency: 2 }, admitting('wait'));
  /** The accounts of the keys whose meters were locked a moment ago. */
  const contended = new Map<string, string>();

  /** Accounts that share a message never wait for a lock. One whose meter is locked waits in a lane of its own. */
  async function admit(request: QuotaRequest): Promise<ReservedCalls | KeyRefusal> {
    const { credential, calls } = request;
    let account = calls > 0 ? contended.get(credential) : undefined;
    if (account === undefined) {
      const outcome = await admitTogether(request);
      if (!isBusy(outcome)) return outcome;
      if (!contended.has(credential)) setTimeout(() => contended.delete(credential), CONTENDED_MS).unref();
      contended.set(credential, (account = outcome.account_id));
    }
    const outcome = await admitApart(account, request);
    if (!isBusy(outcome)) return outcome;
    throw new Unavailable("This account's usage is locked in the database. Nothing was billed; try again shortly.");
  }

  const record = coalesce<ReservedCalls, undefined>({ name: 'record', ...GROUPING }, async (answered) => {
    const byId = new Map<string, CallsRecorded['reservations'][number]>();
    for (const { reservation: id, index, calls, admission } of answered) {
      const entry = byId.get(id) ?? {
        id,
        account_id: admission.account_id,
        key_id: admission.key_id,
        slots: [],
        calls: 0,
      };
      byId.set(id, entry);
      entry.slots.push(index);
      entry.calls += calls;
    }
    await bus.publish(CALLS_RECORDED, {
      ...envelope(CALLS_RECORDED),
      reservations: [...byId.values()],
    } satisfies CallsRecorded);
    return answered.map(() => undefined);
  });

  return { admit, record };
}
