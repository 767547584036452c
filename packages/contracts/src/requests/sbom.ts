import { Bytes, operation } from './operation.ts';

/**
 * Quota is reserved between reading a document and checking it, and the service keeps nothing in between. The gateway
 * carries the rows from one step to the next as a ticket, of which it reads only the count in the first four bytes.
 */
export const sbom = {
  read: operation('sbom.read', Bytes, Bytes),
  /** Both reply with the body of the HTTP response. */
  check: operation('sbom.check', Bytes, Bytes),
  checkWithCves: operation('sbom.check-with-cves', Bytes, Bytes),
};

const COUNT_BYTES = 4;

export function sbomTicket(rows: number, content: unknown): Uint8Array {
  const ticket = Buffer.from(' '.repeat(COUNT_BYTES) + JSON.stringify(content));
  ticket.writeUInt32BE(rows);
  return ticket;
}

export const rowsInTicket = (ticket: Uint8Array) => new DataView(ticket.buffer, ticket.byteOffset).getUint32(0);
export const contentOfTicket = (ticket: Uint8Array): unknown =>
  JSON.parse(new TextDecoder().decode(ticket.subarray(COUNT_BYTES)));
