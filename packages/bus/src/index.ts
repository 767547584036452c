export { connectBus, openBus, type Bus } from './bus.ts';
export { parseEvent, type Received } from './handler.ts';
export type { Asked } from './requests.ts';
