// A single check's question, as the form holds it and as its address does.

export interface Fields {
  /** A name or a package URL. */
  name: string;
  version: string;
  ecosystem: string;
}

export const isPurl = (text: string) => /^\s*pkg:/i.test(text);

/** The `@` of a scope follows a slash, and that of a version does not. */
const PURL_VERSION = /^[^?#]*[^/?#]@[^?#]/;

export const checkAddress = (query: string) => `/portal/check?${query}`;

export const fieldsIn = (query: URLSearchParams): Fields => ({
  name: query.get('purl') ?? query.get('product') ?? '',
  version: query.get('version') ?? '',
  ecosystem: query.get('ecosystem')?.toLowerCase() ?? '',
});

/** The query that the address and the API share. It is the same for the same question, however that was written. */
export function queryOf(fields: Fields): string {
  const [name, version] = [fields.name.trim(), fields.version.trim()];
  const query = new URLSearchParams({ [isPurl(name) ? 'purl' : 'product']: name });
  if (version) query.set('version', version);
  if (!isPurl(name) && fields.ecosystem) query.set('ecosystem', fields.ecosystem);
  return query.toString();
}

export const needsVersion = (name: string) => !(isPurl(name) && PURL_VERSION.test(name.trim()));

/** An address that is not whole only fills the form. */
export const isWhole = ({ name, version }: Fields) =>
  name.trim() !== '' && (version.trim() !== '' || !needsVersion(name));

export const titleOf = ({ name, version, ecosystem }: Fields) =>
  [name.trim(), version.trim(), ecosystem && !isPurl(name) && `(${ecosystem})`].filter(Boolean).join(' ');

/** How an address was reached: by pressing Check, by coming back to it, or by a link. */
export type Arrival = 'asked' | 'returned' | 'linked';

/** A link that is followed twice within this time is one question. */
const FRESH_MS = 5 * 60_000;

/** Whether to ask the server, which is billed. `keptAt` is the time of the answer that this browser keeps, if any. */
export function mustAsk(arrival: Arrival, keptAt: string | undefined, nowMs: number): boolean {
  if (arrival !== 'linked') return arrival === 'asked';
  return !keptAt || nowMs - Date.parse(keptAt) > FRESH_MS;
}
