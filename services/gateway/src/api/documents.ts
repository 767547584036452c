// Takes in a body that another service parses.
import type { IncomingMessage } from 'node:http';
import { MAX_SBOM_COMPONENTS } from '@assay/api';
import { requireJsonType } from '../http/input.ts';
import { assertCallerWaits, Refusal, type Call } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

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
function weigh(body: Buffer, maxBytes: number): { addedBytes: number; rows: number } {
  if (body.length < GZIP_FRAME_BYTES || body.readUInt16BE() !== 0x1f8b)
    return { addedBytes: 0, rows: Math.min(Math.ceil((body.length + 1) / LEAST_BYTES_PER_ROW), MAX_SBOM_COMPONENTS) };
  const inflated = Math.min(body.readUInt32LE(body.length - 4), maxBytes);
  return { addedBytes: Math.max(0, inflated - body.length), rows: MAX_SBOM_COMPONENTS };
}

/** Reads the body, and runs `work` on it in its account's turn. */
export async function withDocument<Result>(
  call: Call,
  meter: Meter,
  maxBytes: number,
  work: (body: Buffer) => Promise<Result>,
) {
  requireReadable(call.request);
  const body = await call.readBody(maxBytes, `${maxBytes / 1024 ** 2} MiB (${maxBytes.toLocaleString('en')} bytes)`);
  const { addedBytes, rows } = weigh(body, maxBytes);
  call.share.take('bytes', addedBytes);

  return call.share.inTurn(rows, async (waited) => {
    assertCallerWaits(call);
    // The requests before this one may have used up the quota.
    if (waited) await meter.requireQuota(call);
    return work(body);
  });
}
