/** A spreadsheet would run a cell that starts like a formula, so such a cell starts with an apostrophe. */
function cell(value: string | number): string {
  const text = typeof value === 'string' && /^\s*[=+\-@]/.test(value) ? `'${value}` : String(value);
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A line of CSV. Semicolons and tabs are quoted too, since some spreadsheets start a new cell at them. */
export const csvLine = (values: (string | number)[]) => values.map(cell).join(',');
