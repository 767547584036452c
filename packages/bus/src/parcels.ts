import { createInbox, type Msg } from 'nats';
import { maxPayload, type Link } from './connection.ts';

const PARCEL_HEADER = 'Assay-Parcel';
const PARCEL_IDLE_MS = 10_000;
const PART_TIMEOUT_MS = 5000;

export interface Packed {
  data: Uint8Array;
  headers: Record<string, string | undefined>;
}

/**
 * Carries requests and replies of any size. A payload that does not fit stays with its sender, and the message only
 * says where. The receiver fetches it part by part, so it is never flooded and the broker drops no slow consumer.
 */
export function parcels(link: Link) {
  const held = new Set<Promise<void>>();

  function pack(payload: Uint8Array): Packed {
    const partSize = maxPayload(link);
    if (payload.length <= partSize) return { data: payload, headers: {} };

    const subject = createInbox('assay.parcel');
    const subscription = link.nats.subscribe(subject, {
      callback(_error, request) {
        const offset = Number(request.string());
        request.respond(payload.subarray(offset, offset + partSize));
        if (offset + partSize >= payload.length) subscription.unsubscribe();
        else idle.refresh();
      },
    });
    const idle = setTimeout(() => subscription.unsubscribe(), PARCEL_IDLE_MS);
    const gone: Promise<void> = subscription.closed.then(() => {
      clearTimeout(idle);
      held.delete(gone);
    });
    held.add(gone);
    return { data: new Uint8Array(), headers: { [PARCEL_HEADER]: `${subject} ${payload.length}` } };
  }

  async function unpack(message: Msg): Promise<Buffer> {
    const [subject, size] = message.headers?.get(PARCEL_HEADER).split(' ') ?? [];
    if (!subject) return Buffer.from(message.data.buffer, message.data.byteOffset, message.data.length);

    const payload = Buffer.allocUnsafe(Number(size));
    for (let offset = 0; offset < payload.length;) {
      const { data } = await link.nats.request(subject, String(offset), { timeout: PART_TIMEOUT_MS });
      if (data.length === 0) throw new Error('A parcel ended early');
      payload.set(data, offset);
      offset += data.length;
    }
    return payload;
  }

  return { pack, unpack, collected: () => Promise.all(held) };
}
