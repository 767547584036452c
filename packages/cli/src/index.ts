export { addGate } from './commands.ts';
