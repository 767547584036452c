export { connectBus, openBus, type Bus } from './bus.ts';
export { parseEvent, type Delivery } from './consume.ts';
