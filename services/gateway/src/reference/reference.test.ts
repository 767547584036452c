import { execFileSync } from 'node:child_process';
import { ENDPOINTS } from '@assay/api';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { curlFor } from './examples/curl.ts';
import { jsonText } from './examples/json-text.ts';
import { openApiDocument } from './openapi.ts';
import { originFor } from './origin.ts';
import { referencePage } from './page.ts';

const document = JSON.parse(JSON.stringify(openApiDocument()));

test('the document is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect([await validator.validate(structuredClone(document)), validator.version]).toEqual([{ valid: true }, '3.1']);
});

test.each(Object.entries(ENDPOINTS))('%s validates exactly the parameters in its path', (_, { path, params }) => {
  expect(Object.keys(params?.shape ?? {})).toEqual([...path.matchAll(/{(\w+)}/g)].map(([, name]) => name));
});

test('the page shows the webhook, links only to what it has, and loads nothing from elsewhere', () => {
  const page = referencePage(document);
  expect(page).toContain('X-Service-Signature');
  expect(
    [...page.matchAll(/href="#([^"]+)"/g)].map(([, id]) => id).filter((id) => !page.includes(`id="${id}"`)),
  ).toEqual([]);
  expect(page).not.toMatch(/<script|(src|href)="(https?:)?\/\/|undefined/);
});

test('no two parts of the page have one id', () => {
  const ids = referencePage(document).match(/ id="[^"]+"/g);
  expect(ids).toEqual([...new Set(ids)]);
});

test.each([
  ['https://assay.example/', { host: 'other.example' }, 'https://assay.example'],
  [undefined, { host: 'assay.example:8080' }, 'http://assay.example:8080'],
  [undefined, { host: '[::1]:8080' }, 'http://[::1]:8080'],
  [undefined, { host: 'assay.example', 'x-forwarded-proto': 'https, http' }, 'https://assay.example'],
  [undefined, { host: 'assay.example', 'x-forwarded-proto': 'javascript' }, 'http://assay.example'],
  ...['', 'a"><b>', 'a$(id)', 'a`id`', 'a b', 'a/b', 'user@a', 'a\\'].map((host) => [undefined, { host }, undefined]),
  [undefined, {}, undefined],
])('with PUBLIC_URL %s and the headers %j, examples go to %s', (publicUrl, headers, origin) => {
  expect(originFor(publicUrl, headers)).toBe(origin);
});

test("a shell hands curl an example's values unchanged, and fills in its variables", () => {
  const odd = `it's "a/b" & \`c\` $(d) \\ !`;
  const lines = curlFor(ENDPOINTS.putProject, {
    params: { name: odd },
    query: { commit: odd, id: '$ID' },
    body: { odd, id: '$ID' },
  });
  const env = { PATH: process.env.PATH, ASSAY_URL: 'http://assay.example', ID: '7' };
  const output = execFileSync('sh', ['-c', `curl() { printf '%s\\0' "$@"; }\n${lines}`], { env, encoding: 'utf8' });
  const words = output.split('\0');
  const { pathname, searchParams } = new URL(words.find((word) => word.startsWith(env.ASSAY_URL)));
  expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'projects', odd]);
  expect(Object.fromEntries(searchParams)).toEqual({ commit: odd, id: '7' });
  expect(JSON.parse(words[words.indexOf('-d') + 1])).toEqual({ odd, id: '7' });
});

test('short lists stay on one line, and no value changes', () => {
  const value = { short: ['a,\n b', 1], long: ['x'.repeat(80)], brackets: ['[\n]'] };
  expect(jsonText(value)).toContain('"short": ["a,\\n b", 1],\n  "long": [\n');
  expect(JSON.parse(jsonText(value))).toEqual(value);
});
