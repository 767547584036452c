export { connectDatabase, type Database, type Session, type Sql, type Transaction } from './database.ts';
export { eventStore, type NewEvent, type Recorded } from './event-store.ts';
export { openDatabase } from './open.ts';
export { relayOutbox } from './outbox.ts';
export { EVENT_LOG, migrate, type Migration } from './migrate.ts';
