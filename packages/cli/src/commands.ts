import { stripVTControlCharacters } from 'node:util';
import { EcosystemName, MAX_NAME_LENGTH, type EcosystemId } from '@assay/api';
import { readInventory, type Inventory } from '@assay/inventory';
import { readInput, wantsJson } from '@assay/terminal';
import { Option, type Command } from 'commander';
import { describeAnswer, shorten } from './answer.ts';
import { buildReport, describeReport, describeSummary, LEVELS, type Level, type Report } from './report.ts';
import { toSarif } from './sarif.ts';
import { connect } from './server.ts';

const FINDINGS_EXIT = 1;

const failOn = () =>
  new Option('--fail-on <level>', 'exit 1 at this verdict or risk state, or worse').choices(LEVELS).default('block');

/** Standard output holds only the document, so the count of what was not judged goes to standard error. */
function printDocument(document: object, { summary }: Report): void {
  console.log(JSON.stringify(document, null, 2));
  console.error(describeSummary(summary));
}

const MAX_SHOWN_VERSION = 40;

/** A program's whole output may be given as its version. Its lines are joined, and only their start is sent. */
const asOneLine = (text: string) =>
  /\S\s+\S/.test(text) ? text.trim().replace(/\s+/g, ' ').slice(0, MAX_NAME_LENGTH) : text.trim();

const isPurl = (text: string) => /^\s*pkg:/i.test(text);

async function check(
  name: string,
  given: string | undefined,
  options: { ecosystem?: EcosystemId; failOn: Level },
  command: Command,
) {
  const version = given === undefined ? undefined : asOneLine(stripVTControlCharacters(given));
  if (version === undefined && !isPurl(name))
    throw new Error('Give a version after the name, or a package URL such as pkg:npm/lodash@4.17.21');
  const subject = isPurl(name) ? { purl: name.trim() } : { product: name };
  const result = await connect().call('check', {
    query: { ...subject, version, include: 'cves', ecosystem: options.ecosystem },
  });
  const shown =
    'purl' in subject ? { name: result.product, version: result.version } : { name, version: version ?? '' };
  const report = buildReport(
    [{ ...shown, version: shorten(shown.version, MAX_SHOWN_VERSION), result }],
    [],
    options.failOn,
  );
  if (wantsJson(command)) printDocument(result, report);
  else console.log([...describeAnswer(result), describeReport(report, true)].join('\n\n'));
  if (report.summary.failed) process.exitCode = FINDINGS_EXIT;
}

async function scan(file: string, options: { format: string; failOn: Level; all?: boolean }, command: Command) {
  const bytes = await readInput(file);
  let inventory: Inventory;
  try {
    inventory = readInventory(bytes);
  } catch (cause) {
    throw new Error(`Cannot scan ${file}`, { cause });
  }
  const { components, unchecked } = inventory;
  const checked = components.length > 0 ? await connect().checkComponents(components) : [];
  const rows = checked.map((row, at) => ({ ...row, line: components[at]?.line }));
  const report = buildReport(rows, unchecked, options.failOn);

  if (options.format === 'sarif') printDocument(toSarif(report, file), report);
  else if (options.format === 'json' || wantsJson(command)) printDocument(report, report);
  else console.log(describeReport(report, options.all ?? false));

  const broken = rows.filter(({ error }) => error).length;
  if (broken > 0) throw new Error(`The server failed on ${broken} components. Run the scan again`);
  if (report.summary.failed) process.exitCode = FINDINGS_EXIT;
}

export function addGate(program: Command): void {
  program
    .command('check')
    .description('check one version of a product or package')
    .argument('<name>', 'a product, a package, or a package URL')
    .argument('[version]', 'an exact version, or what the program prints for --version. A package URL has its own')
    .addOption(new Option('--ecosystem <registry>', 'look only in this registry').choices(EcosystemName.in.options))
    .addOption(failOn())
    .action(check);
  program
    .command('scan')
    .description('check an SBOM, a package-lock.json or a pinned requirements.txt')
    .argument('<file>', 'the file, or - for standard input')
    .addOption(
      new Option('--format <format>', 'the output format').choices(['table', 'json', 'sarif']).default('table'),
    )
    .addOption(failOn())
    .option('--all', 'list every component in the table')
    .action(scan);
}
