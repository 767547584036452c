import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NATS, obtain, POSTGRES } from '@assay/stack';
import { bareNats } from './bare-nats.ts';
import { sharedPath } from './paths.ts';
import { obtainPgBouncer } from './pgbouncer.ts';
import { hasRelease, RELEASE } from './release.ts';

/** Tests delete Assay's streams when they are done with them, so they must never meet a real deployment's. */
async function requireUnusedBroker(url: string): Promise<void> {
  const nats = await bareNats(url);
  const streams = await nats.assayStreams().finally(nats.close);
  if (streams.length > 0)
    throw new Error(
      `The broker at NATS_URL already has the streams ${streams.join(', ')}. Unset it, or use an empty broker`,
    );
}

export default async function setup() {
  for (const program of [POSTGRES, NATS]) await obtain(program, console.error);
  await obtainPgBouncer(console.error);
  if (process.env.NATS_URL) await requireUnusedBroker(process.env.NATS_URL);
  if (!sharedPath('feeds'))
    console.error('../shared is not there, so the tests on real feeds, SBOMs and vectors are skipped.');
  if (!hasRelease())
    console.error(
      `This clone lacks the released commit ${RELEASE}, so the upgrade tests are skipped. \`git fetch --unshallow\` gets it.`,
    );
  const dir = (process.env.ASSAY_TEST_DIR = mkdtempSync(join(tmpdir(), 'assay-test-')));
  return () => rmSync(dir, { recursive: true, force: true });
}
