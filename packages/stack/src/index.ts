export { createContext } from './context.ts';
export { freePort } from './ports.ts';
export { providePostgres } from './postgres.ts';
export { cacheDir, fetchProgram, findProgram, NATS, obtain, POSTGRES } from './programs.ts';
export { assertReady, projectRoot, SERVICES } from './services.ts';
export { startStack, type StackOptions } from './start.ts';
export { addUp } from './up.ts';
