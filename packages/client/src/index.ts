export { createClient } from './client.ts';
export { AssayError } from './error.ts';
export type * from './shapes.ts';
export type { Client, ClientOptions, Component, Fetch } from './types.ts';
