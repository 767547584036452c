import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Remote } from '@assay/feeds';

type Request = Omit<Parameters<Remote['get']>[0], 'etag'>;

/** Yields the downloaded file once and then removes it. Yields nothing when `known` is still its ETag. */
export async function* download(
  server: Remote,
  request: Request,
  known?: unknown,
): AsyncIterable<{ path: string; etag: string | null; name: string }> {
  const dir = await mkdtemp(join(tmpdir(), 'assay-feed-'));
  const path = join(dir, 'download');
  try {
    const conditional = { ...request, etag: typeof known === 'string' ? known : undefined };
    const { unchanged, etag, name } = await server.get(conditional, async (received) => {
      await pipeline(received.body, createWriteStream(path));
      return received;
    });
    if (!unchanged) yield { path, etag, name };
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
