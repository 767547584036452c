import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stackFileIn } from '@assay/terminal';
import { z } from 'zod';

const Secrets = z.object({
  postgres_password: z.string(),
  webhook_encryption_key: z.string(),
  first_key: z.object({ account_id: z.string(), key_id: z.string(), api_key: z.string() }).optional(),
});
export type Secrets = z.infer<typeof Secrets>;

export function writePrivate(path: string, value: object): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export const saveSecrets = (dataDir: string, secrets: Secrets) => writePrivate(join(dataDir, 'secrets.json'), secrets);

/** Made at random on the first start. */
export function loadSecrets(dataDir: string): Secrets {
  const path = join(dataDir, 'secrets.json');
  const random = () => randomBytes(32).toString('hex');
  if (!existsSync(path)) saveSecrets(dataDir, { postgres_password: random(), webhook_encryption_key: random() });
  return Secrets.parse(JSON.parse(readFileSync(path, 'utf8')));
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Keeps a second stack off the same data. Returns the way to let go. */
export function lockData(dataDir: string): () => void {
  const path = join(dataDir, 'stack.pid');
  const holder = existsSync(path) ? Number(readFileSync(path, 'utf8')) : 0;
  if (holder !== process.pid && isRunning(holder)) {
    throw new Error(
      `Assay already runs on ${dataDir} as process ${holder}. Stop it, or use another --data folder. If that process is not Assay, delete ${path}`,
    );
  }
  const remove = () => [path, stackFileIn(dataDir)].forEach((file) => rmSync(file, { force: true }));
  remove();
  writeFileSync(path, String(process.pid), { flag: 'wx' });
  return remove;
}
