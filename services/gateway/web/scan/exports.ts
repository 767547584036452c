// A report as a file. All but CSV are what `assay scan --format` writes.
import { toMarkdown, toSarif, type Scan } from '@assay/scan';
import { csvLine } from '@assay/text';
import type { Entry, ExportFormat } from '../lib/report.ts';
import { entriesOf } from './entries.ts';

const COLUMNS: Record<string, (entry: Entry) => string | number | null | undefined> = {
  name: ({ name }) => name,
  version: ({ version }) => version,
  ecosystem: ({ ecosystem }) => ecosystem,
  purl: ({ purl }) => purl,
  verdict: ({ verdict }) => verdict,
  malware: ({ malware }) => (malware ? 'yes' : ''),
  exploited: ({ exploited }) => (exploited ? 'yes' : ''),
  severity: ({ severity }) => severity,
  cvss: ({ cvss }) => cvss,
  move_to: ({ moveTo }) => moveTo,
  why: ({ why }) => why,
  ids: ({ ids }) => ids.join(' '),
  times: ({ places }) => places.length,
  where: ({ places }) => [...new Set(places)].join('; '),
  source_package: ({ source }) => source,
};

/** Without the byte order mark, Excel does not read it as UTF-8. */
function toCsv(scan: Scan): string {
  const rows = entriesOf(scan).map(({ entry }) => Object.values(COLUMNS).map((cell) => cell(entry) ?? ''));
  return `\uFEFF${[Object.keys(COLUMNS), ...rows].map(csvLine).join('\r\n')}\r\n`;
}

const json = (document: object) => `${JSON.stringify(document, null, 2)}\n`;

export const WRITERS: Record<ExportFormat, (scan: Scan) => string> = {
  csv: toCsv,
  json: ({ report }) => json(report),
  sarif: (scan) => json(toSarif(scan)),
  md: (scan) => `${toMarkdown(scan)}\n`,
};
