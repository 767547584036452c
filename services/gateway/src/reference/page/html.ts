// The page's building blocks. Those that take cells or content take HTML, and the rest take text.

export const escape = (text: string) => text.replace(/[&<>"]/g, (found) => `&#${found.charCodeAt(0)};`);
export const code = (text: string) => `<code>${escape(text)}</code>`;

/** Text in which backticks mark code. */
export const prose = (text = '') => escape(text).replace(/`([^`]+)`/g, '<code>$1</code>');
export const paragraph = (text?: string) => (text ? `<p>${prose(text)}</p>` : '');

export function table(header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const line = (tag: string, cells: string[]) => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
  return `<table><thead>${line('th', header)}</thead><tbody>${rows.map((cells) => line('td', cells)).join('')}</tbody></table>`;
}

/** A block of code under a caption. One of the kind `copy` is selected whole by a click. */
export const listing = (id: string, kind: 'copy' | 'output', caption: string, text: string) =>
  `<figure><figcaption>${escape(caption)}</figcaption><pre id="${id}" class="${kind}">${escape(text)}</pre></figure>`;

/** A part of the page that the contents link to. */
export interface Section {
  id: string;
  title: string;
  content: string[];
}

export const card = ({ id, title, content }: Section) =>
  `<section id="${id}" class="card"><h3>${escape(title)}</h3>${content.join('')}</section>`;
