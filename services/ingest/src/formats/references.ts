import { z } from 'zod';

const MAX_REFERENCES = 12;
const WEB_ADDRESS = /^https?:\/\/[!-~]{1,500}$/i;

/** NVD tags its references, and OSV gives each a type. An odd list must not cost the record. */
const References = z
  .array(z.object({ url: z.string(), type: z.string().optional(), tags: z.array(z.string()).optional() }))
  .catch([]);

/** The most useful first. */
const KINDS = ['Vendor Advisory', 'ADVISORY', 'Patch', 'FIX', 'Release Notes', 'REPORT'];

/** A record's web addresses: advisories, then fixes, then the rest. */
export function referencesOf(json: unknown): string[] | undefined {
  const ranked = References.parse(json)
    .filter(({ url, tags }) => WEB_ADDRESS.test(url) && !tags?.includes('Broken Link'))
    .map(({ url, type, tags }) => {
      const rank = KINDS.findIndex((kind) => kind === type || tags?.includes(kind));
      return { url, rank: rank < 0 ? KINDS.length : rank };
    })
    .sort((a, b) => a.rank - b.rank);
  return ranked.length > 0 ? [...new Set(ranked.map(({ url }) => url))].slice(0, MAX_REFERENCES) : undefined;
}
