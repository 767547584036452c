// These are published, so they name no type of Node's, of the DOM's or of a library's.
import type { CheckItem, ComponentContext, Requests, Responses, SbomRow } from './shapes.ts';

/** As much of `fetch` as the client uses. `init` also has a `signal`, which ends a request that takes too long. */
export type Fetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: string },
) => Promise<{ status: number; headers: { get(name: string): string | null }; text(): Promise<string> }>;

export interface ClientOptions {
  url: string;
  apiKey: string;
  /** Takes the place of the global `fetch`, for example to go through a proxy. */
  fetch?: Fetch;
}

export interface Component {
  purl: string | null;
  name: string;
  version: string;
  /** Comes back as `bom_ref`. */
  ref?: string | null;
  context?: ComponentContext;
}

interface CheckOptions {
  /** Adds a record per finding. */
  include?: 'cves';
}

export interface Client {
  /** Calls an endpoint, by its OpenAPI operation id. */
  call: <Id extends keyof Requests>(id: Id, request: Requests[Id]) => Promise<Responses[Id]>;
  /** Checks any number of items, in as many batches as that takes. Returns a row for each, in order. */
  checkItems: (items: readonly CheckItem[], options?: CheckOptions) => Promise<Responses['checkBatch']['results']>;
  /** Checks any number of components, in as many SBOMs as that takes. Returns a row for each, in order. */
  checkComponents: (components: readonly Component[], options?: CheckOptions) => Promise<SbomRow[]>;
}
