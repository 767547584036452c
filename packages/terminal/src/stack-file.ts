import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

/** How other programs find a running stack. */
export const StackFile = z.object({
  url: z.string(),
  api_key: z.string(),
  account_id: z.string(),
  nats_url: z.string(),
  database_url: z.string(),
  pids: z.record(z.string(), z.number()),
  metrics_ports: z.record(z.string(), z.number()),
});
export type StackFile = z.infer<typeof StackFile>;

export const stackFileIn = (dataDir: string) => join(dataDir, 'stack.json');

export function readStackFile(dataDir: string): StackFile | undefined {
  const path = stackFileIn(dataDir);
  return existsSync(path) ? StackFile.parse(JSON.parse(readFileSync(path, 'utf8'))) : undefined;
}
