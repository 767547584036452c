import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../lib/format.ts';

interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  kind?: 'number' | 'actions';
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  keyOf?: (row: Row) => string;
  /** How many rows show at first. */
  first?: number;
}

/** On a narrow screen each row becomes a block, and `data-title` labels its cells. */
export function Table<Row>({ label, rows, columns, keyOf, first = Infinity }: Props<Row>) {
  const [all, setAll] = useState(false);
  return (
    <>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th scope="col" class={kind}>
                {kind === 'actions' ? <span class="unseen">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(all ? rows : rows.slice(0, first)).map((row, at) => (
            <tr key={keyOf?.(row) ?? at}>
              {columns.map(({ title, kind, cell }) => (
                <td class={kind} data-title={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > first && (
        <button type="button" onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${count(rows.length)}`}
        </button>
      )}
    </>
  );
}
