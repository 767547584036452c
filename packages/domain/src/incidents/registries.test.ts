import { expect, test } from 'vitest';
import { isAboutOtherRegistry, readEvent } from './event.ts';
import { isMalware } from './malware.ts';

const read = (ecosystem, name, versions, subject) =>
  readEvent({ ecosystem, package: name, versions, source: 'pipeline' }, subject);
const NAMES = { maven: 'org.acme:widget', go: 'example.com/widget', packagist: 'acme/widget' };
const readVersions = (ecosystem, text) => read(ecosystem, NAMES[ecosystem] ?? 'widget', [text]);

test.each([
  ['Maven', 'org.acme:widget:1.2.3', 'maven org.acme:widget 1.2.3'],
  ['java', 'org.acme/widget@1.2.3', 'maven org.acme:widget 1.2.3'],
  ['mvn', 'org/acme/widget/1.2.3/', 'maven org.acme:widget 1.2.3'],
  ['maven', 'org.acme:widget:jar:1.2.3:compile', 'maven org.acme:widget 1.2.3'],
  ['maven', 'org.acme:widget:jar:linux-x86_64:1.2.3', 'maven org.acme:widget 1.2.3'],
  ['gradle', "'org.acme:widget:1.2.3:jdk8@jar'", 'maven org.acme:widget 1.2.3'],
  ['maven', 'org.acme:widget 1.2.3.RELEASE', 'maven org.acme:widget 1.2.3.RELEASE'],
  ['maven', 'org.acme:widget:[1.0,2.0)', 'maven org.acme:widget >=1.0 <2.0'],
  [undefined, 'pkg:maven/org.acme/widget@1.2.3?type=jar', 'maven org.acme:widget 1.2.3'],
  ['golang', 'example.com/acme/widget/v2@v2.1.0', 'go example.com/acme/widget/v2 v2.1.0'],
  ['go', 'https://pkg.go.dev/example.com/!acme/widget@v1.2.3', 'go example.com/Acme/widget v1.2.3'],
  ['go', 'example.com/widget v1.2.3/go.mod h1:abc=', 'go example.com/widget v1.2.3'],
  ['go', 'pkg:golang/example.com/acme/widget@v2.1.0#v2', 'go example.com/acme/widget/v2 v2.1.0'],
  ['rust', 'acme_widget = "1.2.3"', 'crates.io acme_widget 1.2.3'],
  ['cargo', 'widget v1.2.3', 'crates.io widget v1.2.3'],
  ['gem', 'widget (1.2.3.1)', 'rubygems widget 1.2.3.1'],
  ['ruby', 'widget ~> 1.2', 'rubygems widget >=1.2 <2.0'],
  ['.NET', 'Acme.Widget/1.2.3', 'nuget Acme.Widget 1.2.3'],
  ['nuget', 'Аcme.Widget@1.2.3', 'nuget Аcme.Widget 1.2.3'],
  ['composer', 'acme/widget:1.2.3', 'packagist acme/widget 1.2.3'],
  ['php', 'acme/widget:dev-main', 'packagist acme/widget dev-main'],
])('%s %s is %s', (ecosystem, name, expected) => {
  const { event, warnings } = read(ecosystem, name);
  expect([[event.ecosystem, event.package, ...event.versions, ...(event.ranges ?? [])].join(' '), warnings]).toEqual([
    expected,
    [],
  ]);
  expect(isAboutOtherRegistry({ Ecosystem: ecosystem, package: name })).toBe(true);
});

test.each([
  ['maven', '(,1.0], [1.2], (1.5, 2.0)', ['1.2', '<=1.0', '>1.5 <2.0']],
  ['maven', 'org.acme:widget:1.2', ['1.2']],
  ['nuget', '[1.0,)', ['>=1.0']],
  ['nuget', '1.2.*', ['>=1.2 <1.3']],
  ['crates.io', '^0.2.3', ['>=0.2.3 <0.3.0']],
  ['crates.io', '~1.2', ['>=1.2 <1.3']],
  ['rubygems', '~> 1.2.3', ['>=1.2.3 <1.3.0']],
  ['rubygems', '~> 1', ['>=1 <2']],
  ['packagist', '~1.2 | ^3.1.4', ['>=1.2 <2.0', '>=3.1.4 <4.0.0']],
  ['go', '>=v1.2.0, <v1.2.5', ['>=v1.2.0, <v1.2.5']],
])('%s versions %s are %j', (ecosystem, text, expected) => {
  const { event, unread } = readVersions(ecosystem, text);
  expect([[...event.versions, ...(event.ranges ?? [])], unread]).toEqual([expected, undefined]);
});

test.each([
  ['go', '7bdca06d0edf'],
  ['go', 'v1.2'],
  ['maven', '1.+'],
  ['maven', '[2.0,1.0]'],
  ['crates.io', '1.2'],
  ['rubygems', '~> 1.2, >= 1.2.3'],
  ['packagist', '1.0 - 2.0'],
])('%s %s is refused, since it has no one reading', (ecosystem, text) => {
  expect(() => readVersions(ecosystem, text)).toThrow(`"${text === '[2.0,1.0]' ? '>=2.0 <=1.0' : text}" is no`);
});

test.each([
  ['maven', 'widget'],
  ['maven', 'widget:1.2.3'],
  ['maven', 'pkg:npm/widget'],
  ['go', 'acme/widget'],
  ['packagist', 'widget'],
  ['nuget', 'Acme Widget'],
])('%s %s is refused, since no check would ask for it', (ecosystem, name) => {
  expect(() => read(ecosystem, name, ['1.0.0'])).toThrow('package must be a whole name');
});

test("the other registries' subjects mean the same, and carry nothing about npm or PyPI", () => {
  const subject = 'compromise.registries.retracted';
  expect(() => read('nuget', 'widget', ['1.0.0', '^2.0'], subject)).toThrow('not a version');
  expect(() => read('npm', 'widget', ['1.0.0'], subject)).toThrow('the subject must be');
  expect([{ ecosystem: 'pip' }, { ecosystem: 'hex' }, 'go', undefined].some(isAboutOtherRegistry)).toBe(false);
});

test.each([
  ['`widget` 1.4.1 was removed from crates.io due to a malicious dependency', true],
  ['`widget` is a malicious crate', true],
  ['widget Gem Contains Malicious Code', true],
  ['widget contains code execution backdoor', true],
  ['acme/widgit typosquatting malware spoofs acme/widget', true],
  ['Extracting malicious crates can fill the file system', false],
  ['Widget executes malicious code via path traversal', false],
])('the title %j reports malware: %s', (summary, expected) => {
  expect(isMalware({ id: 'GHSA-1', cwes: [], summary, details: '' })).toBe(expected);
});
