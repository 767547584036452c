const MAX_INLINE = 72;
const INNERMOST = /[[{]\n[^[\]{}]*\n *[\]}]/g;

/** Indented JSON in which a short list or object stays on one line. A string holds no raw line break, so none changes. */
export const jsonText = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(INNERMOST, (block) => {
    const line = block.replace(/,\n */g, ', ').replace(/\n */g, '');
    return line.length <= MAX_INLINE ? line : block;
  });
