export { checkpoint, CHECKPOINTS } from './checkpoint.ts';
export { connectDatabase, type Database, type Session, type Sql, type Transaction } from './database.ts';
export { eventsOf, type Decider, type Decision } from './decider.ts';
export { eventStore, type Addressed } from './event-store.ts';
export type { EventOf, Recorded, Upcast } from './events.ts';
export type { Projection } from './projection.ts';
export { openDatabase } from './open.ts';
export { announce, relayOutbox } from './outbox.ts';
export { EVENT_LOG, migrate, type Migration } from './migrate.ts';
