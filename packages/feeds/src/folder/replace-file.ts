import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** Has `write` make a hidden file, which imports pass over, and puts that in the place of `path` once it is whole. */
export async function replaceFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const [dir, prefix] = [dirname(path), `.${basename(path)}.draft-`];
  await mkdir(dir, { recursive: true });
  // A run that was killed leaves its draft behind.
  for (const name of await readdir(dir)) if (name.startsWith(prefix)) await rm(join(dir, name), { force: true });
  const draft = join(dir, prefix + randomUUID());
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
