import { expect, test } from 'vitest';
import { summarise } from './summary.ts';

const sentence = `${'word '.repeat(24)}ends.`;

test.each([
  ['a short text, on one line', ' One.\r\n\r\nTwo. ', 'One. Two.'],
  ['no text', ' \n', undefined],
  ['whole sentences', `${sentence} ${sentence}`, sentence],
  ['more than a short first sentence', `Short. ${'word '.repeat(60)}`, `Short. ${'word '.repeat(37)}word…`],
  ['whole characters', `a${'😀'.repeat(200)}`, `a${'😀'.repeat(99)}…`],
  [
    "the kernel's title",
    'In the Linux kernel, the following vulnerability has been resolved:\n\nnet: fix a leak\n\nMore.',
    'net: fix a leak',
  ],
])('a summary holds %s', (_, text, summary) => expect(summarise(text)).toBe(summary));
