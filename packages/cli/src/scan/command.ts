import { writeFile } from 'node:fs/promises';
import { FINDINGS_EXIT, toMarkdown, toSarif, words, type Scan } from '@assay/scan';
import { userPath, wantsJson } from '@assay/terminal';
import { InvalidArgumentError, type Command } from 'commander';
import { toOpenVex } from '../report/openvex.ts';
import { toText } from '../report/text.ts';
import { scan, type ScanOptions } from './scan.ts';

const json = (document: object) => JSON.stringify(document, null, 2);

const WRITERS = {
  table: toText,
  json: ({ report }) => json(report),
  sarif: (scanned) => json(toSarif(scanned)),
  markdown: toMarkdown,
  openvex: (scanned) => json(toOpenVex(scanned, new Date())),
} satisfies Record<string, (scanned: Scan, all: boolean) => string>;
type Format = keyof typeof WRITERS;

export const FORMATS = Object.keys(WRITERS);

type Output = [format: Format, file: string];

export function addOutput(text: string, earlier: Output[] = []): Output[] {
  const [, format = '', file = ''] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (!FORMATS.includes(format)) throw new InvalidArgumentError('Give a format and a file, as in sarif=assay.sarif.');
  return [...earlier, [format as Format, file]];
}

type Options = ScanOptions & { format: Format; output?: Output[]; all?: boolean };

export async function scanCommand(paths: string[], options: Options, command: Command): Promise<void> {
  const scanned = await scan(paths, options);
  const { summary } = scanned.report;
  const write = (format: Format) => WRITERS[format](scanned, options.all ?? false);

  const format = options.format === 'table' && wantsJson(command) ? 'json' : options.format;
  console.log(write(format));
  // Standard output holds only the document, so the count of what was not judged goes to standard error.
  if (format !== 'table') console.error(words.describeSummary(summary));
  for (const [other, file] of options.output ?? [])
    await writeFile(userPath(file), `${write(other)}\n`).catch((cause: unknown) => {
      throw new Error(`Cannot write ${file}`, { cause });
    });

  if (summary.error) throw new Error(summary.error);
  if (summary.failed) process.exitCode = FINDINGS_EXIT;
}
