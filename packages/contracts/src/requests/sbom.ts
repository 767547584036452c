import { Bytes, operation } from './operation.ts';

/**
 * Quota is reserved between reading a document and checking it, and the service keeps nothing in between. So `read`
 * returns the parsed document, which the gateway hands to `check`. The gateway reads only its row count.
 */
export const sbom = {
  read: operation('sbom.read', Bytes, Bytes),
  /** Both reply with the body of the HTTP response. */
  check: operation('sbom.check', Bytes, Bytes),
  checkWithCves: operation('sbom.check-with-cves', Bytes, Bytes),
};

/** The same for `coverage=all`. The first release does not listen for these, and so never answers for less. */
export const sbomAll: typeof sbom = {
  read: operation('sbom.read-all', Bytes, Bytes),
  check: operation('sbom.check-all', Bytes, Bytes),
  checkWithCves: operation('sbom.check-all-with-cves', Bytes, Bytes),
};

/** Each reads a project's upload. The reply is a parsed document too, which `sbomAll` can check. */
export const sbomOfProject = {
  readSbom: operation('sbom.read-project', Bytes, Bytes),
  readScan: operation('sbom.read-scan', Bytes, Bytes),
};

const COUNT_BYTES = 4;

/** A parsed document on the bus: its row count in four bytes, and then its JSON. */
export const parsedSbom = {
  pack(rows: number, content: unknown): Uint8Array {
    const packed = Buffer.from(' '.repeat(COUNT_BYTES) + JSON.stringify(content));
    packed.writeUInt32BE(rows);
    return packed;
  },
  rowCount: (packed: Uint8Array) => new DataView(packed.buffer, packed.byteOffset).getUint32(0),
  unpack: (packed: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(packed.subarray(COUNT_BYTES))),
};
