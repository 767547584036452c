export { decodeText } from './decode.ts';
export { messageOf, printable } from './messages.ts';
export { readTime } from './time.ts';
