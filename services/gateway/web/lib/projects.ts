import type { BriefFinding, ChangeCause } from '@assay/api';

export const PROJECTS_PAGE = '/portal/projects';

// A name may hold any character, so it goes in the query.
export const projectPage = (name: string) => `${PROJECTS_PAGE}?name=${encodeURIComponent(name)}`;
export const searchPage = (text: string) => `${PROJECTS_PAGE}?${new URLSearchParams({ q: text }).toString()}`;

/** A project's path in the API. */
export const projectPath = (name: string) => `/projects/${encodeURIComponent(name)}`;

export const paged = (limit: number, cursor?: string) =>
  new URLSearchParams({ limit: String(limit), ...(cursor && { cursor }) }).toString();

/** Malware's own `id` is only the word, so its record's says more. */
export const idOf = ({ kind, id, ids }: BriefFinding) => (kind === 'malware' && ids[0]) || id;

/** Each ends a sentence about a change. */
export const CAUSES: Record<ChangeCause, string> = {
  upload: 'after an upload',
  risk: 'after a change in the risk data',
  expiry: 'after an exception expired',
  reconciliation: 'at the periodic evaluation',
  test: 'in a test',
};
