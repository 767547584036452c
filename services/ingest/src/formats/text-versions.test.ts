import { expect, test } from 'vitest';
import { textFixesOf } from './text-versions.ts';

test.each([
  ['All versions from 17.2 before 17.11.5, and 18.0 before 18.0.3.', ['17.11.5', '18.0.3']],
  ['This is fixed in versions `1.2.3`, 2.0.1 and\nv2.1.4.', ['1.2.3', '2.0.1', '2.1.4']],
  ['Prior to 1.2.3, 2.5 MB of input is enough.', ['1.2.3']],
  ['It affects versions through 1.2.3.', undefined],
  ['Its fork was fixed in 1.2.3. No patch is available.', undefined],
])('the fixes that %j names', (text, fixes) => expect(textFixesOf(text)).toEqual(fixes));
