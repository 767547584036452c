import { expect, test } from 'vitest';
import { formatIn } from '../read.ts';
import { sourceOf } from '../source.ts';

test.each([
  ['go.mod', 'module m\ngo 1.21'],
  ['Cargo.lock', '[[package]]\nsource = "registry+https://registry.example"'],
  ['Gemfile.lock', 'GEM\n  specs:'],
  ['gradle.lockfile', 'org.shop:a:1.0=classpath'],
])('%s is known after a comment, but not when prose quotes it', (id, text) => {
  const idOf = (start) => formatIn(sourceOf(Buffer.from(`${start}\n${text}`)))?.id;
  expect(idOf(id === 'go.mod' ? '// Notes' : '# Notes')).toBe(id);
  expect(idOf('# Notes\nOurs looks like this:')).not.toBe(id);
});
