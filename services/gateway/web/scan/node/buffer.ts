// As much of `node:buffer` as the readers use.
export { Buffer } from 'buffer';

/** It only chooses a way of decoding that is quicker in Node. In a browser the usual way is the quick one. */
export const isAscii = () => false;
