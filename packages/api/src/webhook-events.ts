// Apart from the schemas, so that the portal's bundle can use these without Zod, which its security policy forbids to compile.

export const WEBHOOK_EVENT = 'supply_chain.compromise';
/** Sent only to the subscriptions that ask for it. */
export const RETRACTION_EVENT = 'supply_chain.retracted';
