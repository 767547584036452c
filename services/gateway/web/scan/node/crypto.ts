// As much of `node:crypto` as a scan uses. The browser's own has no MD5, and cannot hash synchronously.
import { md5 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const HASHES = { md5, sha256 };

export const hash = (name: keyof typeof HASHES, text: string) => bytesToHex(HASHES[name](utf8ToBytes(text)));

export const randomBytes = (length: number) => Buffer.from(crypto.getRandomValues(new Uint8Array(length)));
