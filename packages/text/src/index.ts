export { csvLine } from './csv.ts';
export { decodeText } from './decode.ts';
export { messageOf, printable } from './messages.ts';
