// The portal's pages import this file, so it must not import Zod.

/** What a key can be limited to. A key with no scopes has all rights. */
export const SCOPES = ['check', 'webhooks', 'projects'] as const;
export type Scope = (typeof SCOPES)[number];

/** The scopes that open a route. Any one of them is enough. */
export type Needs = readonly [Scope, ...Scope[]];
