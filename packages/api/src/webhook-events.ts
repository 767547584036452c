// Apart from the schemas, so that the portal's bundle can use these without Zod, which its security policy forbids to compile.

export const WEBHOOK_EVENT = 'supply_chain.compromise';
/** Sent only to the subscriptions that ask for it. */
export const RETRACTION_EVENT = 'supply_chain.retracted';

/** These two are about an account's own projects. */
export const EXPOSED_EVENT = 'project.exposed';
export const CLEARED_EVENT = 'project.cleared';

export const isProjectEvent = (event: string): event is typeof EXPOSED_EVENT | typeof CLEARED_EVENT =>
  event === EXPOSED_EVENT || event === CLEARED_EVENT;
