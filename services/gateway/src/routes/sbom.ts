import type { IncomingMessage } from 'node:http';
import type { Bus } from '@assay/bus';
import { MAX_SBOM_BYTES, rowsInTicket, sbom } from '@assay/contracts';
import { Overloaded } from '@assay/runtime';
import { includesCves, readBody, requireJsonType } from '../http/input.ts';
import { Refusal, type Call, type Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

const MAX_HELD_BYTES = 16 * MAX_SBOM_BYTES;
const TIMEOUT_MS = 10_000;

function requireReadable(request: IncomingMessage): void {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!/^(identity|(x-)?gzip)$/i.test(encoding))
    throw new Refusal(415, 'The only Content-Encoding that is read is gzip.');
  if (!/^application\/(x-)?gzip\b/i.test(type)) requireJsonType(request, 'application/vnd.cyclonedx+json');
}

export function sbomRoutes(bus: Bus, meter: Meter): Routes {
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
    '/v1/sbom': {
      async POST(call) {
        await meter.authenticate(call);
        const check = includesCves(call.query) ? sbom.checkWithCves : sbom.check;
        requireReadable(call.request);
        const ticket = await read(call);
        return meter.billed(call, rowsInTicket(ticket), async () => ({
          status: 200,
          body: await bus.request(check, ticket, TIMEOUT_MS),
        }));
      },
    },
  };
}
