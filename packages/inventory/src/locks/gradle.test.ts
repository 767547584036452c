import { expect, test } from 'vitest';
import { readInventory } from '../read.ts';

const HEADER = '# This is a Gradle generated file for dependency locking.\n';
const read = (text, path = 'gradle.lockfile') => readInventory(Buffer.from(text), path);

test.each([
  ['gradle.lockfile', 'org.shop:a:1.0=runtimeClasspath\nempty=', false],
  ['buildscript-gradle.lockfile', 'org.shop:a:1.0=classpath\nempty=', undefined],
  ['jars.txt', 'org.shop:a:1.0=testRuntimeClasspath\nempty=compile,runtime', true],
  ['gradle/dependency-locks/testCompile.lockfile', 'org.shop:a:1.0', true],
  ['compileClasspath.lockfile', 'org.shop:a:1.0', false],
  ['test.txt', 'org.shop:a:1.0', undefined],
])('%s is read', (path, text, development) =>
  expect(read(HEADER + text, path).components).toMatchObject([
    { purl: 'pkg:maven/org.shop/a@1.0', line: 2, development },
  ]),
);

test.each([
  ['testCompileClasspath,integrationTestRuntimeClasspath', true],
  ['debugUnitTestRuntimeClasspath,debugAndroidTestCompileClasspath', true],
  ['checkstyle,jacocoAgent', true],
  ['testRuntimeClasspath,runtimeClasspath', false],
  ['abTestReleaseRuntimeClasspath', false],
  ['testbedRuntimeClasspath', false],
  ['testAnnotationProcessor,annotationProcessor', undefined],
])('in %s, development is %s', (configurations, development) =>
  expect(read(`org.shop:a:1.0=${configurations}\nempty=`).components[0].development).toBe(development),
);

test.each([
  ['settings-gradle.lockfile', 'empty=incomingCatalogForLibs0'],
  ['gradle/dependency-locks/compile.lockfile', ''],
])('%s may lock nothing', (path, text) => expect(read(HEADER + text, path).components).toEqual([]));

test('a jar from a folder is named, and not looked up', () =>
  expect(read(':local:=runtimeClasspath\nempty=').unchecked).toMatchObject([{ name: 'local', kind: 'path' }]));

test.each([
  ['', 'cut short', 1],
  ['org.shop:a:1.0=runtimeClasspath', 'cut short', 2],
  ['org.shop:a:1.', 'not like', 2],
  ['org.shop:a:1.0\nempty=', 'not like', 2],
  ['org.shop:a:=runtimeClasspath\nempty=', 'not like', 2],
  ['some words\nempty=', 'not like', 2],
])('%j is refused: %s', (text, cause, line) =>
  expect(() => read(HEADER + text)).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), line })),
);
