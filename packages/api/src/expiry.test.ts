import { expect, test } from 'vitest';
import { readExpiry } from './expiry.ts';

const NOW_MS = Date.parse('2030-01-01T10:00:00Z');

test.each([
  ['90d', '2030-04-01T10:00'],
  ['12h', '2030-01-01T22:00'],
  [' In  2 Weeks ', '2030-01-15T10:00'],
  ['1.5h', '2030-01-01T11:30'],
  ['30min', '2030-01-01T10:30'],
  ['1y', '2031-01-01T10:00'],
  ['2030-03-31', '2030-03-31T00:00'],
  ['31 March 2030', '2030-03-31T00:00'],
  ['03/31/2030', '2030-03-31T00:00'],
  ['2030-03-31 17:00', '2030-03-31T17:00'],
  ['2030-03-31T17:00+02:00', '2030-03-31T15:00'],
])('%j expires at %s UTC', (text, time) => expect(readExpiry(text, NOW_MS)).toEqual({ expires_at: `${time}:00.000Z` }));

test.each([
  ['2029-12-31T00:00Z', 'not in the future: it means 2029-12-31T00:00:00.000Z'],
  ['2030-01-01', 'the start of that day'],
  ['0d', 'not in the future'],
  ['01/02/2031', 'more than one date'],
  ['2031-03-31+02:00', 'an offset and no time'],
  ['2031-03-31-05:00', 'an offset and no time'],
  ['2031-03-31T17:00+25:00', 'neither a date'],
  ['31-03-25', 'more than one date'],
  ['3m', 'minutes or months'],
  ['6 months', 'Give days'],
  ['90', 'no unit'],
  [`${'9'.repeat(400)}d`, 'too far ahead'],
  ['2031-02-30', 'neither a date'],
  ['-5d', 'neither a date'],
  ['', 'neither a date'],
])('%j is refused: %s', (text, cause) =>
  expect(readExpiry(text, NOW_MS)).toEqual({ problem: expect.stringContaining(cause) }),
);
