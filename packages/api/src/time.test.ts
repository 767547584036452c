import { expect, test } from 'vitest';
import { readTime } from './time.ts';

const iso = (value) => readTime(value) && new Date(readTime(value).ms).toISOString();

test.each([
  '2025-03-14T15:09:00Z',
  ' 2025-03-14t15:09z ',
  '2025-03-14 15:09:00',
  '2025-03-14T15:09:00.000000',
  '2025-03-14 15:09:00+00',
  '2025-03-14T16:09:00+0100',
  '2025-03-14T20:39:00+05:30',
  '2025-03-14T16:09:00+01:00[Europe/Paris]',
  '2025-03-14 15:09:00 UTC',
  '2025-03-14 08:09:00.0 -0700 PDT',
  '2025/3/14 15:09',
  '20250314T150900Z',
  '20250314150900',
  'Fri, 14 Mar 2025 15:09:00 GMT',
  'Fri, 14 Mar 2025 10:09:00 -0500',
  'Fri Mar 14 11:09:00 EDT 2025',
  'Fri Mar 14 15:09:00 2025',
  'Fri Mar 14 2025 16:09:00 GMT+0100 (Central European Standard Time)',
  'March 14th, 2025 at 3:09 PM',
  '3/14/2025 3:09:00 pm',
  '14/03/2025 15:09',
  '14.03.2025, 15:09',
  '14-Mar-25 15:09',
  1741964940,
  '1741964940.0',
  1741964940000,
  '1741964940000000',
  1741964940e9,
])('%j is read', (value) => expect(iso(value)).toBe('2025-03-14T15:09:00.000Z'));

test.each([
  ['2025-09-05', '2025-09-05T00:00:00.000Z', false],
  [20250905, '2025-09-05T00:00:00.000Z', false],
  ['5 Sept. 2025', '2025-09-05T00:00:00.000Z', false],
  ['05.09.2025', '2025-09-05T00:00:00.000Z', false],
  ['2025-09-05 12:30 AM', '2025-09-05T00:30:00.000Z', false],
  ['2025-09-05T01:02:03,4567Z', '2025-09-05T01:02:03.456Z', true],
  [1757034123.25, '2025-09-05T01:02:03.250Z', true],
])('%j is %s, and exact is %s', (value, time, exact) => {
  expect([iso(value), readTime(value).exact]).toEqual([time, exact]);
});

test.each([
  ['01/02/2024', 'two readings'],
  ['24-03-25', 'more readings'],
  ['2025-02-30', 'no such day'],
  ['2025-13-01', 'no such month'],
  ['2025-03-14 25:00', 'no such hour'],
  ['2025-03-14 15:09 IST', 'a zone with several meanings'],
  ['14 Brumaire 2025', 'no month'],
  ['March 2025', 'no day'],
  ['0001-01-01T00:00:00Z', "Go's zero"],
  [0, 'zero'],
  [2025, 'a year'],
  ['yesterday', 'a word'],
  [true, 'another type'],
])('%j is no time: %s', (value) => expect(readTime(value)).toBeUndefined());
