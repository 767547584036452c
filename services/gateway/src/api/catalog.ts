import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Bus } from '@assay/bus';
import { riskQuery } from '@assay/contracts';
import { Refusal } from '../http/reply.ts';
import { Encoded, type Handlers } from './handler.ts';

const SLOW_REQUEST_MS = 10_000;

type Variant = 'catalog' | 'catalogAll';

const acceptsGzip = (header = '') => /(^|,)\s*(gzip|\*)\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/i.test(header);
const strong = (etag: string) => etag.trim().replace(/^W\//, '');

export function catalogHandlers(
  bus: Bus,
): Handlers<'getCoverage' | 'listProducts' | 'getCve' | 'getAdvisory' | 'listIncidents'> {
  const held: Partial<Record<Variant, { etag: string; gzip: Buffer; plain?: Promise<Buffer> }>> = {};

  async function currentCatalog(variant: Variant) {
    const known = held[variant];
    const { etag, gzip } = await bus.request(riskQuery[variant], { etag: known?.etag }, SLOW_REQUEST_MS);
    return (held[variant] = gzip === undefined && known ? known : { etag, gzip: Buffer.from(gzip ?? '', 'base64') });
  }

  return {
    getCoverage: () => bus.request(riskQuery.coverage, {}, SLOW_REQUEST_MS),

    listIncidents: ({ query }) => bus.request(riskQuery.incidents, query, SLOW_REQUEST_MS),

    async listProducts({ query }, { request }) {
      const catalog = await currentCatalog(query.coverage ? 'catalogAll' : 'catalog');
      const headers = { ETag: catalog.etag, Vary: 'Accept-Encoding', 'Cache-Control': 'private, no-cache' };
      const offered = request.headers['if-none-match']?.split(',').map(strong) ?? [];
      if (offered.includes(strong(catalog.etag)) || offered.includes('*')) return new Encoded({ status: 304, headers });
      if (acceptsGzip(request.headers['accept-encoding']))
        return new Encoded({ body: catalog.gzip, headers: { ...headers, 'Content-Encoding': 'gzip' } });
      return new Encoded({ body: await (catalog.plain ??= promisify(gunzip)(catalog.gzip)), headers });
    },

    async getCve({ params: { cve_id } }) {
      const record = await bus.request(riskQuery.cve, { id: cve_id });
      if (!record) throw new Refusal(404, `${cve_id} is not in the database, or has been rejected.`);
      return record;
    },

    async getAdvisory({ params: { advisory_id } }) {
      const record = await bus.request(riskQuery.advisory, { id: advisory_id });
      if (!record) throw new Refusal(404, `${advisory_id} is not in the database, or has been withdrawn or rejected.`);
      return record;
    },
  };
}
