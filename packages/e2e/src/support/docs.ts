import { readFileSync } from 'node:fs';

/** The fenced code blocks of one language on a page of the manual. */
export const snippets = (page: string, language: string): string[] =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code = '']) => code,
  );
