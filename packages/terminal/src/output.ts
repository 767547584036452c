import { printable } from '@assay/text';
import type { Command } from 'commander';

type Cell = string | number | boolean | null | undefined;

/** Aligned columns. Cells may hold anyone's text, so nothing in them reaches the terminal as a control character. */
export function table(header: string[], rows: Cell[][]): string {
  const lines = [header, ...rows]
    .filter((row) => row.length > 0)
    .map((row) => row.map((cell) => printable(String(cell ?? '-'))));
  const widths = (lines[0] ?? []).map((_, column) =>
    lines.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return lines
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** A table of the given fields, headed by their names. */
export const tableOf = <Row extends object>(rows: Row[], ...fields: (keyof Row & string)[]) =>
  table(
    fields.map((field) => field.toUpperCase().replaceAll('_', ' ')),
    rows.map((row) => fields.map((field) => row[field] as Cell)),
  );

export const fieldList = (value: object) =>
  table(
    [],
    Object.entries(value).map(([name, field]) => [
      name,
      typeof field === 'object' && field ? JSON.stringify(field) : (field as Cell),
    ]),
  );

export const wantsJson = (command: Command) => command.optsWithGlobals<{ json?: boolean }>().json === true;

/** Prints a command's result as JSON when --json is given, else as text. */
export function show<Value extends object>(
  command: Command,
  value: Value,
  asText: (value: Value) => string = fieldList,
): void {
  console.log(wantsJson(command) ? JSON.stringify(value, null, 2) : asText(value));
}
