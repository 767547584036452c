import { createInbox, type Msg } from 'nats';
import { maxPayload, type Link } from './connection.ts';

const CHUNKS_HEADER = 'Assay-Parcel';
const IDLE_MS = 10_000;
const CHUNK_TIMEOUT_MS = 5000;

export interface Packed {
  data: Uint8Array;
  headers: Record<string, string | undefined>;
}

/**
 * Carries requests and replies of any size. A payload that does not fit stays with its sender, and the message only
 * says where. The receiver fetches it in chunks, so it is never flooded and the broker drops no slow consumer.
 */
export function chunking(link: Link) {
  const held = new Set<Promise<void>>();

  function pack(payload: Uint8Array): Packed {
    const chunkSize = maxPayload(link);
    if (payload.length <= chunkSize) return { data: payload, headers: {} };

    const subject = createInbox('assay.parcel');
    const subscription = link.nats.subscribe(subject, {
      callback(_error, request) {
        const offset = Number(request.string());
        request.respond(payload.subarray(offset, offset + chunkSize));
        if (offset + chunkSize >= payload.length) subscription.unsubscribe();
        else idle.refresh();
      },
    });
    const idle = setTimeout(() => subscription.unsubscribe(), IDLE_MS);
    const gone: Promise<void> = subscription.closed.then(() => {
      clearTimeout(idle);
      held.delete(gone);
    });
    held.add(gone);
    return { data: new Uint8Array(), headers: { [CHUNKS_HEADER]: `${subject} ${payload.length}` } };
  }

  async function unpack(message: Msg): Promise<Buffer> {
    const [subject, size] = message.headers?.get(CHUNKS_HEADER).split(' ') ?? [];
    if (!subject) return Buffer.from(message.data.buffer, message.data.byteOffset, message.data.length);

    const payload = Buffer.allocUnsafe(Number(size));
    for (let offset = 0; offset < payload.length;) {
      const { data } = await link.nats.request(subject, String(offset), { timeout: CHUNK_TIMEOUT_MS });
      if (data.length === 0) throw new Error('A chunked message ended early');
      payload.set(data, offset);
      offset += data.length;
    }
    return payload;
  }

  return { pack, unpack, collected: () => Promise.all(held) };
}
