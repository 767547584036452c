// Measures the name-integrity detector on labelled typosquats and on the names of real packages.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { buildNameIndex, canonicalName } from '@assay/domain';
import { typedPath } from './lib/options.ts';

/** The ecosystems for which there are labelled names. */
const REGISTRIES = ['npm', 'pypi'] as const;
type Registry = (typeof REGISTRIES)[number];

const MIN_RECALL = 0.75;
const MAX_FALSE_ALARMS = 0.005;
/** Names that people really install: a false alarm on one of them is met far more often. */
const MANY_DOWNLOADS = 10_000;
/** The mix of names for which confidence is a probability. */
const HONEST_PER_TYPOSQUAT = 10;
const BANDS = [
  [0.5, 0.7],
  [0.7, 0.9],
  [0.9, 1],
] as const;
const USAGE = `Usage: npm run measure-names -- --labels CSV [--labels CSV] [--invented CSV]
  --real-npm FILE --real-pypi FILE --popular-npm FILE --popular-pypi FILE
docs/name-integrity.md describes the files.`;

const file = { type: 'string' } as const;
const { values } = parseArgs({
  options: {
    labels: { ...file, multiple: true },
    invented: file,
    'real-npm': file,
    'real-pypi': file,
    'popular-npm': file,
    'popular-pypi': file,
  },
});

function refuse(problem: string): never {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function read(path: string): string {
  try {
    return readFileSync(typedPath(path), 'utf8');
  } catch {
    return refuse(`Cannot read ${path}.`);
  }
}

const required = (option: `${'real' | 'popular'}-${Registry}`) => values[option] ?? refuse(`--${option} is missing.`);
const linesOf = (path: string) => read(path).split(/\r?\n/).filter(Boolean);
/** Only leading columns are used, and those are never quoted. */
const rowsOf = (path: string) =>
  linesOf(path)
    .slice(1)
    .map((line) => line.split(',', 3));
const isIn = (ecosystem: Registry, label = '') => label.toLowerCase().replace(/^pip$/, 'pypi') === ecosystem;
const isHeldOut = (name: string) => createHash('sha256').update(name).digest().readUInt8(0) % 2 === 1;
const share = (part: number, all: number) => `${part} of ${all} (${((100 * part) / (all || 1)).toFixed(2)}%)`;

/** The same split serves labels and real names. Only the first part may be looked at while tuning. */
const partsOf = <Item extends { name: string }>(items: Item[]) =>
  [
    ['tuning half', items.filter(({ name }) => !isHeldOut(name))],
    ['held-out half', items.filter(({ name }) => isHeldOut(name))],
    ['all', items],
  ] as const;

/** Each name with its monthly downloads, which are 0 unless the third column is headed `downloads...`. */
function realNames(ecosystem: Registry): Map<string, number> {
  const [header = [], ...rows] = linesOf(required(`real-${ecosystem}`)).map((line) => line.split('\t', 3));
  const counted = header[2]?.startsWith('downloads');
  return new Map(rows.map(([name = '', , count]) => [canonicalName(ecosystem, name), counted ? Number(count) : 0]));
}

function popularNames(path: string): string[] {
  if (!path.endsWith('.json')) return linesOf(path);
  const list = JSON.parse(read(path)) as string[] | { rows: { project: string }[] };
  return Array.isArray(list) ? list : list.rows.map(({ project }) => project);
}

function measure(ecosystem: Registry, labelRows: string[][]): boolean {
  const canonical = (name = '') => canonicalName(ecosystem, name);
  const popular = new Set(popularNames(required(`popular-${ecosystem}`)).map(canonical));
  const downloads = realNames(ecosystem);
  const names = [...downloads.keys()].filter((name) => !popular.has(name));
  const targets = new Map<string, string[]>();
  for (const [name, target, label] of labelRows) {
    if (isIn(ecosystem, label) && popular.has(canonical(target)))
      targets.set(canonical(name), [...(targets.get(canonical(name)) ?? []), canonical(target)]);
  }

  const started = performance.now();
  const index = buildNameIndex(ecosystem, [...popular]);
  const built = performance.now();
  const findings = names.map((name) => index.inspect(name));
  const inspectUs = (1000 * (performance.now() - built)) / names.length;
  const real = names.map((name, at) => ({ name, found: findings[at] }));
  const alarms = findings.flatMap((found) => found ?? []);
  const labelled = [...targets].map(([name, meant]) => ({ name, meant, found: index.inspect(name) }));
  const caught = labelled.flatMap(({ found }) => found ?? []);

  console.log(`${ecosystem}: ${popular.size} popular names`);
  for (const [title, part] of partsOf(labelled)) {
    const flagged = part.filter(({ found }) => found).length;
    const right = part.filter(({ found, meant }) => found && meant.includes(found.resembles)).length;
    console.log(`  recall, ${title}: ${share(flagged, part.length)}, right target ${share(right, flagged)}`);
  }
  const alarmRates = partsOf(real).map(([title, part]) => {
    const flagged = (among: typeof real) => among.filter(({ found }) => found).length;
    const used = part.filter(({ name }) => downloads.get(name)! >= MANY_DOWNLOADS);
    const ofUsed = used.length > 0 ? `; from ${MANY_DOWNLOADS} downloads: ${share(flagged(used), used.length)}` : '';
    console.log(`  false alarms, ${title}: ${share(flagged(part), part.length)}${ofUsed}`);
    return flagged(part) / (part.length || 1);
  });
  for (const [from, to] of BANDS) {
    const inBand = ({ confidence }: { confidence: number }) => confidence >= from && confidence < to;
    const [hits, misses] = [caught.filter(inBand).length, alarms.filter(inBand).length];
    const weight = hits / labelled.length;
    const precision = weight / (weight + (HONEST_PER_TYPOSQUAT * misses) / real.length);
    console.log(`  confidence ${from} to ${to}: ${hits} typosquats, ${misses} real, precision ${precision.toFixed(2)}`);
  }
  const invented = (values.invented ? rowsOf(values.invented) : []).filter(([, label]) => isIn(ecosystem, label));
  if (invented.length > 0) {
    const flagged = (exists?: boolean) =>
      share(invented.filter(([name]) => index.inspect(canonical(name), { exists })).length, invented.length);
    console.log(`  invented names flagged: ${flagged()}; if known not to exist: ${flagged(false)}`);
  }
  console.log(`  build ${(built - started).toFixed(0)} ms, inspect ${inspectUs.toFixed(1)} µs`);

  const met =
    real.length > 0 && caught.length / labelled.length >= MIN_RECALL && Math.max(...alarmRates) <= MAX_FALSE_ALARMS;
  if (!met) console.log(`  MISSED: recall of at least ${100 * MIN_RECALL}% at ${100 * MAX_FALSE_ALARMS}% false alarms`);
  return met;
}

const labelRows = (values.labels ?? refuse('--labels is missing.')).flatMap((path) => rowsOf(path));
const results = REGISTRIES.map((ecosystem) => measure(ecosystem, labelRows));
process.exit(results.every(Boolean) ? 0 : 1);
