import { expect, test } from 'vitest';
import { readInventory } from '../../read.ts';

const read = (text, sum?, path = 'go.mod') =>
  readInventory(Buffer.from(text), path, { read: () => sum && Buffer.from(sum), find: () => [] });
const listed = ({ components, unchecked }) => [
  ...components.map(({ name, version }) => `${name} ${version}`),
  ...unchecked.filter(({ kind }) => kind !== 'own').map(({ name, kind }) => `${name} ${kind}`),
];

const WHOLE = `// The shop.
module "code.example/shop"

go 1.22
toolchain go1.22.5
godebug (
	panicnil=1
)
require (
	code.example/a v1.0.0
	"code.example/b/v2" v2.1.0 // indirect; for the tool
)
require ()
tool code.example/b/v2/cmd
ignore ./web
retract [v0.1.0, v0.2.0] // Published by mistake.
`;

test.each(['go.mod', 'modules.txt'])('%s gives its modules, their lines and the project', (path) =>
  expect(read(WHOLE, undefined, path)).toMatchObject({
    components: [
      { purl: 'pkg:golang/code.example/a@v1.0.0', line: 10, direct: true },
      { purl: 'pkg:golang/code.example/b/v2@v2.1.0', line: 11, direct: false },
      { purl: 'pkg:golang/stdlib@v1.22.5', line: 5 },
    ],
    unchecked: [],
    projects: [{ name: 'code.example/shop' }],
  }),
);

test.each([
  ['replace x.example/a => x.example/a v0.9.0', 'x.example/a v0.9.0'],
  ['replace x.example/a => x.example/fork v1.5.0', 'x.example/fork v1.5.0'],
  ['replace x.example/a => ../a', 'x.example/a path'],
  ['replace x.example/a v0.1.0 => ../a', 'x.example/a v1.0.0'],
  ['replace (\nx.example/a v1.0.0 => x.example/a v1.0.1\nx.example/a => ../a\n)', 'x.example/a v1.0.1'],
  ['replace x.example/other => x.example/fork v1.0.0', 'x.example/a v1.0.0'],
  ['replace x.example/a => x.example/a main', 'x.example/a unpinned'],
  ['require x.example/a v1.10.0\nrequire x.example/a v1.9.0', 'x.example/a v1.10.0'],
  ['require x.example/a v1.0.0-rc.1', 'x.example/a v1.0.0'],
  ['exclude x.example/a v1.0.0', 'x.example/a unpinned'],
  ['exclude x.example/a v1.1.0', 'x.example/a v1.0.0'],
])('x.example/a v1.0.0 with %j is %s', (lines, built) =>
  expect(listed(read(`module m\ngo 1.21\nrequire x.example/a v1.0.0\n${lines}`))).toEqual([built]),
);

test.each(['helpers v0.0.0', 'x.example/b v0.0.0-00010101000000-000000000000'])('%s is of a workspace', (module) =>
  expect(read(`module m\ngo 1.21\nrequire ${module}`).unchecked[0].kind).toBe('path'),
);

test.each([
  ['go 1.22.5', undefined],
  ['go 1.22\ntoolchain default', undefined],
  ['go 1.23.0\ntoolchain go1.22.5', undefined],
  ['go 1.23\ntoolchain go1.23rc2', 'v1.23.0-rc.2'],
  ['go 1.22.5\ntoolchain go1.22.5-custom', 'v1.22.5'],
])('%j puts the standard library at %s', (lines, version) => {
  const { components, unchecked } = read(`module m\n${lines}`);
  expect(components[0]?.version).toBe(version);
  expect(unchecked).toMatchObject(version ? [] : [{ name: 'stdlib', kind: 'own' }]);
});

const old = (go) => `module m\n${go}\nrequire x.example/a v1.0.0\nreplace x.example/d => x.example/d v0.1.0`;
const SUM = ['a v1.2.0', 'b v1.10.0', 'b v1.9.0', 'b v1.11.0/go.mod', 'c v1.0.0/go.mod', 'd v0.2.0']
  .map((module) => `x.example/${module} h1:abc=\n`)
  .join('');

test.each([
  ['go 1.16', SUM, ['x.example/b v1.10.0', 'x.example/d v0.1.0']],
  ['', SUM, ['x.example/b v1.10.0', 'x.example/d v0.1.0']],
  ['go 1.16', undefined, ['indirect modules unread']],
  ['go 1.17', SUM, []],
])('go.sum adds what %j leaves out', (go, sum, added) =>
  expect(listed(read(old(go), sum))).toEqual(['x.example/a v1.0.0', ...added]),
);

test('a module or a fault in go.sum is placed there', () => {
  expect(read(old('go 1.16'), SUM).components[1]).toMatchObject({ file: 'go.sum', line: 2, direct: false });
  expect(() => read(old('go 1.16'), `${SUM}x.example/e`)).toThrow(expect.objectContaining({ file: 'go.sum', line: 7 }));
});

test.each([
  ['go 1.21', 'no module line', 1],
  ['module m\nmodule n', 'second module', 2],
  ['module m\nrequire (\nx.example/a v1.0.0\n', 'ends inside', 3],
  ['module m\nx.example/a v1.0.0', 'no directive', 2],
  ['module m\nrequire (\nsome words\n)', 'not like', 3],
  ['module m\nrequire x.example/a', 'not like', 2],
  ['module m\nrequire "x.example/a v1.0.0', 'not closed', 2],
  ['module m\nrequire ( x.example/a v1.0.0 )', 'parenthesis', 2],
  ['module m\nreplace x.example/a => x.example/b', 'not like', 2],
  ['module m\nreplace x.example/a => ./a\nreplace x.example/a => ./b', 'conflicts', 3],
  ['module m\ngo one', 'not like', 2],
])('%j is refused: %s', (text, cause, line) =>
  expect(() => read(text)).toThrow(expect.objectContaining({ message: expect.stringContaining(cause), line })),
);
