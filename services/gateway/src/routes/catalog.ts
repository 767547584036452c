import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Bus } from '@assay/bus';
import { CVE_ID, riskQuery } from '@assay/contracts';
import { json, Refusal, type Routes } from '../http/reply.ts';
import type { Meter } from '../metering/meter.ts';

const SLOW_REQUEST_MS = 10_000;

const acceptsGzip = (header = '') => /(^|,)\s*(gzip|\*)\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/i.test(header);
const strong = (etag: string) => etag.trim().replace(/^W\//, '');

export function catalogRoutes(bus: Bus, meter: Meter): Routes {
  let held: { etag: string; gzip: Buffer; plain?: Promise<Buffer> } | undefined;

  async function currentCatalog() {
    const known = held;
    const { etag, gzip } = await bus.request(riskQuery.catalog, { etag: known?.etag }, SLOW_REQUEST_MS);
    return (held = gzip === undefined && known ? known : { etag, gzip: Buffer.from(gzip ?? '', 'base64') });
  }

  return {
    '/v1/coverage': { GET: async () => json(await bus.request(riskQuery.coverage, {}, SLOW_REQUEST_MS)) },

    '/v1/products': {
      async GET(call) {
        await meter.authenticate(call);
        const catalog = await currentCatalog();
        const headers = { ETag: catalog.etag, Vary: 'Accept-Encoding', 'Cache-Control': 'private, no-cache' };
        const offered = call.request.headers['if-none-match']?.split(',').map(strong) ?? [];
        if (offered.includes(strong(catalog.etag)) || offered.includes('*')) return { status: 304, headers };
        if (acceptsGzip(call.request.headers['accept-encoding']))
          return { status: 200, body: catalog.gzip, headers: { ...headers, 'Content-Encoding': 'gzip' } };
        return { status: 200, body: await (catalog.plain ??= promisify(gunzip)(catalog.gzip)), headers };
      },
    },

    '/v1/cve/:id': {
      async GET(call) {
        await meter.authenticate(call);
        const id = call.params.id?.toUpperCase() ?? '';
        if (!CVE_ID.test(id)) throw new Refusal(400, 'That is not a CVE id. They look like CVE-2021-44228.');
        const record = await bus.request(riskQuery.cve, { id });
        if (!record) throw new Refusal(404, `${id} is not in the database, or has been rejected.`);
        return json(record);
      },
    },
  };
}
