import type { IncomingMessage } from 'node:http';
import { MAX_SBOM_BYTES } from '@assay/api';
import type { Bus } from '@assay/bus';
import { parsedSbom, sbom } from '@assay/contracts';
import { Overloaded } from '@assay/runtime';
import { readBody, requireJsonType } from '../http/input.ts';
import { Refusal, type Call } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';
import { Encoded, type Handlers } from './handler.ts';

const MAX_HELD_BYTES = 16 * MAX_SBOM_BYTES;
const TIMEOUT_MS = 10_000;

function requireReadable(request: IncomingMessage): void {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!/^(identity|(x-)?gzip)$/i.test(encoding))
    throw new Refusal(415, 'The only Content-Encoding that is read is gzip.');
  if (!/^application\/(x-)?gzip\b/i.test(type)) requireJsonType(request, 'application/vnd.cyclonedx+json');
}

export function sbomHandlers(bus: Bus, meter: Meter): Handlers<'checkSbom'> {
  let heldBytes = 0;

  async function read({ request }: Call): Promise<Uint8Array> {
    const bytes = Math.min(Number(request.headers['content-length'] ?? MAX_SBOM_BYTES), MAX_SBOM_BYTES);
    if (heldBytes + bytes > MAX_HELD_BYTES) throw new Overloaded();
    heldBytes += bytes;
    try {
      return await bus.request(
        sbom.read,
        await readBody(request, MAX_SBOM_BYTES, '4 MiB (4,194,304 bytes)'),
        TIMEOUT_MS,
      );
    } finally {
      heldBytes -= bytes;
    }
  }

  return {
    async checkSbom({ query }, call) {
      requireReadable(call.request);
      const parsed = await read(call);
      const check = query.include ? sbom.checkWithCves : sbom.check;
      return meter.billed(
        call,
        parsedSbom.rowCount(parsed),
        async () => new Encoded({ body: await bus.request(check, parsed, TIMEOUT_MS) }),
      );
    },
  };
}
