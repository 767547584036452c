const MAX_LENGTH = 200;
/** A shorter first sentence, such as "An issue was discovered in X.", says too little alone. */
const MIN_LENGTH = 100;
/** The Linux kernel's CVEs all open with this, and then with a title on a line of its own. */
const KERNEL = /^In the Linux kernel, the following vulnerability has been resolved:\s*(.+)[^]*/;

/** A line from an advisory's title or text: whole sentences where they fit, else cut at a word. */
export function summarise(description: string): string | undefined {
  const text = description
    .replace(KERNEL, '$1')
    .slice(0, 4 * MAX_LENGTH)
    .replace(/\s+/g, ' ')
    .trim();
  if (text.length <= MAX_LENGTH) return text || undefined;
  const sentenceEnd = text.lastIndexOf('. ', MAX_LENGTH - 1);
  if (sentenceEnd >= MIN_LENGTH) return text.slice(0, sentenceEnd + 1);
  return `${text.slice(0, MAX_LENGTH).replace(/ \S*$|[\ud800-\udbff]$/, '')}…`;
}
