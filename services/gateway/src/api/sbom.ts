import type { IncomingMessage } from 'node:http';
import { MAX_SBOM_BYTES, MAX_SBOM_COMPONENTS } from '@assay/api';
import type { Bus } from '@assay/bus';
import { allowingGaps, parsedSbom, sbom, sbomAll } from '@assay/contracts';
import { requireJsonType } from '../http/input.ts';
import { assertCallerWaits, Refusal } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';
import { replyWith } from './answers.ts';
import { Encoded, type Handlers } from './handler.ts';

const TIMEOUT_MS = 10_000;
/** Before a document is parsed, its rows are guessed from its size. */
const LEAST_BYTES_PER_ROW = 50;
const GZIP_FRAME_BYTES = 18;

function requireReadable(request: IncomingMessage): void {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!/^(identity|(x-)?gzip)$/i.test(encoding))
    throw new Refusal(415, 'The only Content-Encoding that is read is gzip.');
  if (!/^application\/(x-)?gzip\b/i.test(type)) requireJsonType(request, 'application/vnd.cyclonedx+json');
}

/**
 * What a document weighs: the bytes that inflating adds, as gzip's last four bytes say, and its likely rows. Those
 * bytes can lie, so a gzipped document always waits for as large a turn as any.
 */
function weigh(body: Buffer): { addedBytes: number; rows: number } {
  if (body.length < GZIP_FRAME_BYTES || body.readUInt16BE() !== 0x1f8b)
    return { addedBytes: 0, rows: Math.min(Math.ceil((body.length + 1) / LEAST_BYTES_PER_ROW), MAX_SBOM_COMPONENTS) };
  const inflated = Math.min(body.readUInt32LE(body.length - 4), MAX_SBOM_BYTES);
  return { addedBytes: Math.max(0, inflated - body.length), rows: MAX_SBOM_COMPONENTS };
}

export const sbomHandlers = (bus: Bus, meter: Meter): Handlers<'checkSbom'> => ({
  async checkSbom({ query }, call) {
    requireReadable(call.request);
    const body = await call.readBody(MAX_SBOM_BYTES, '4 MiB (4,194,304 bytes)');
    const { addedBytes, rows } = weigh(body);
    call.share.take('bytes', addedBytes);

    return call.share.inTurn(rows, async (waited) => {
      assertCallerWaits(call);
      // The requests before this one may have used up the quota.
      if (waited) await meter.requireQuota(call);
      const service = query.coverage ? sbomAll : sbom;
      const parsed = await bus.request(service.read, body, TIMEOUT_MS);
      const calls = parsedSbom.rowCount(parsed);
      call.share.take('checks', calls);
      const check = allowingGaps(query.include ? service.checkWithCves : service.check);
      const answer = async () => replyWith(bus, call, await bus.request(check, parsed, TIMEOUT_MS));
      return new Encoded(await meter.billed(call, calls, answer));
    });
  },
});
