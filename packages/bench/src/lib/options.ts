import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** A path from the command line, as seen from where the command was typed. */
export const typedPath = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

export function feedsFolder(given: string | undefined): string {
  const dir = given ? typedPath(given) : resolve('../shared/feeds');
  if (existsSync(dir)) return dir;
  console.error(
    `There is no folder ${dir}. Name a folder of feeds with --feeds; docs/data-sources.md gives its layout.`,
  );
  process.exit(2);
}
