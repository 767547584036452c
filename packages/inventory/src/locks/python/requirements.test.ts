import { expect, test } from 'vitest';
import { formatIn, formatNamed, readInventory } from '../../read.ts';
import { sourceOf } from '../../source.ts';

const read = (text, files = {}, path = 'requirements.txt') =>
  readInventory(Buffer.from(text), path, {
    read: (other) => files[other] && Buffer.from(files[other]),
    find: () => [],
  });
const listed = (...given) => {
  const { components, unchecked } = read(...given);
  return [...components.map(({ name, version }) => `${name} ${version}`), ...unchecked.map(({ kind }) => kind)];
};
const faultAt = (line, file) => expect.objectContaining({ line, file });

test.each([
  ['A.b [x, y] (== 1.0) ; python_version < "3" and (os_name == \'nt\' or extra == "or")', ['A.b 1.0']],
  ['a===1.0-odd', ['a 1.0-odd']],
  ['a<2, ==1.2.3', ['a 1.2.3']],
  ['a==1.*', ['unpinned']],
  ['a==1.\\\n2 \\\n  --hash sha256:ab --has=sha512:cd', ['a 1.2']],
  ['# a comment does not go on \\\na==1', ['a 1']],
  ['a==1 # but a line with one does \\\nb==2', ['a 1']],
  ['# Python ends a line here:\fa==1', ['a 1']],
  ['--pref --no-binary :all: -f "a folder"', []],
  ['-i https://registry.example/simple a==1', ['unread']],
  ['a==${VERSION}', ['unpinned']],
  ['${EXTRA}', ['unread']],
  ['a==1 --hash=${HASH}', ['a 1']],
  ['https://${HOST}/packages/ab/a-1.0%2Bcpu-py3-none-any.whl', ['a 1.0+cpu']],
  ['a-b @ https://registry.example/packages/ab/a_b-1.0.tar.gz#sha256=ab ; os_name == "nt"', ['a-b 1.0']],
  ['a @ https://registry.example/simple/b/b-2-py3-none-any.whl', ['b 2']],
  ['a @ https://code.example/packages/a/archive/a-1.0.zip', ['url']],
  ['https://files.example/a-1.0.tar.gz', ['url']],
  ['./packages/a-1.0-py3-none-any.whl', ['path']],
  ['libs/a[x]', ['path']],
  ['-e .[test]', ['own']],
  ['--edit=git+https://code.example/a.git#egg=a', ['git']],
  ['-e ./a ; os_name == "nt"', ['path']],
])('%j gives %j', (text, expected) => expect(listed(text)).toEqual(expected));

test.each([
  'a=1',
  'a==',
  'a==1 b==2',
  'a==1b==2',
  'a==1; b==2',
  'a[x==1',
  'a==1 --hash=md5:ab',
  'a==1 --hash=sha256:ab \\',
  '--req more.txt',
  '--pre=1',
  '-f "open',
  '-r',
  '-r missing.txt',
])('%j is a fault at its line', (line) => expect(() => read(`ok==1\n\n${line}`)).toThrow(faultAt(3)));

test('an unpinned name can still be looked up', () => {
  expect(read('Flask>=2').unchecked).toMatchObject([{ name: 'Flask>=2', purl: 'pkg:pypi/Flask' }]);
});

test.each([
  '-rprod.txt',
  '--requirement=prod.txt',
  '--requirem "prod.txt"',
  '--pre -r prod.txt',
  '-i https://registry.example/simple -r ./prod.txt',
])('%s is followed', (line) => {
  expect(read(line, { 'prod.txt': '\na==1' }).components).toMatchObject([{ name: 'a', file: 'prod.txt', line: 2 }]);
});

test('includes start at the file that names them, and each file is read once', () => {
  const files = { 'in/a.txt': '-r b.txt\n-r ../requirements.txt', 'in/b.txt': '-r a.txt\nb' };
  expect(listed('-r in/a.txt\n-r in/b.txt\ntop', files)).toEqual(['unpinned', 'unpinned']);
  expect(() => read('-r in/a.txt', { 'in/a.txt': '\n-r b.txt' })).toThrow(faultAt(2, 'in/a.txt'));
});

test('includes that never end are refused', () => {
  const endless = { read: () => Buffer.from('-r link/a.txt'), find: () => [] };
  expect(() => readInventory(Buffer.from('-r a.txt'), 'requirements.txt', endless)).toThrow('limit of 50 levels');
});

test.each([
  ['-r https://files.example/more.txt', 'requirements.txt'],
  ['-r ${STAGE}.txt', 'requirements.txt'],
  ['-r more.txt', '-'],
])('%s in %s is named as not checked', (line, path) => expect(listed(line, {}, path)).toEqual(['unread']));

test('what an included file holds besides requirements is never shown', () => {
  const files = { paths: 'hunter2/x\nhttps://hooks.example/hunter2\nhunter2 ${X}', settings: 'password: hunter2' };
  expect(JSON.stringify(read('-r paths', files))).not.toContain('hunter2');
  expect(() => read('-r settings', files)).toThrow(/^this line is no requirement or option that pip accepts$/);
});

test('a constraint pins, but installs nothing', () => {
  const pins = 'A_b==1 ; os_name == "nt"\na-b==2 ; os_name != "nt"\nc<3\nunused==1';
  expect(listed('a.b>=1\nc\n-c pins.txt', { 'pins.txt': pins })).toEqual(['a.b 1', 'a.b 2', 'unpinned']);
});

test.each([
  ['below', 'a==1\n    # via -r r.in\nb==1\n    # via\n    #   -c pins.txt\n    #   a\nc==1\n    # via b'],
  ['at the end', 'a==1\nb==1  # via a\nc==1  # via b, setuptools'],
  [
    'that name the project',
    'a==1\n  # via app (pyproject.toml)\nb==1 \\\n  --hash=sha256:ab\n  # via a\nc==1\n  # via b',
  ],
])('via comments %s give the paths', (_, text) => {
  expect(read(text).components).toMatchObject([
    { direct: true },
    { direct: false },
    { direct: false, path: ['a@1', 'b@1', 'c@1'] },
  ]);
});

test.each([
  ['requirements-dev.txt', true],
  ['test-requirements.txt', true],
  ['requirements/docs.txt', true],
  ['requirements_lint_py311.txt', true],
  ['dev/requirements.txt', undefined],
  ['doc-server-requirements.txt', undefined],
  ['test.txt', undefined],
])('%s is for development: %s, and what it includes is not', (path, development) => {
  const { components } = read('a==1\nb==1\n-r base.txt', { 'base.txt': 'b==1' }, path);
  expect(components.map((one) => one.development)).toEqual([development, undefined]);
});

test('what a development file was compiled with from another file is not for development', () => {
  const text = 'a==1  # via -r base.in\nb==1  # via a, c\nc==1  # via -r dev.in';
  const { components } = read(text, {}, 'requirements-dev.txt');
  expect(components.map((one) => one.development)).toEqual([undefined, undefined, true]);
});

test.each([
  ['app/Requirements-prod.txt', true],
  ['ci_requirements.txt', true],
  ['requirements/base.txt', true],
  ['requirements-dev.lock', true],
  ['requirements.in', false],
  ['requirements/constraints.txt', false],
  ['requirements/README.txt', false],
])('%s is known by its name: %s', (path, known) => expect(formatNamed(path)?.id === 'requirements.txt').toBe(known));

test.each([
  ['deps.txt', '# pins\na==1\nb>=2', true],
  ['constraints.txt', 'a==1', false],
  ['words.txt', 'apple\npear\nplum\nfig\nx==1', false],
  ['notes.txt', 'Install this one first:\na==1', false],
])('%s is known by its content: %j', (path, text, known) => {
  expect(formatIn(sourceOf(Buffer.from(text), path))?.id === 'requirements.txt').toBe(known);
});

test('foreign text is refused as such', () => {
  expect(() => read('Dear reader,', {}, 'letter')).toThrow('not a lock file, an SBOM or a requirements file');
});
