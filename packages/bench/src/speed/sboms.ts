import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_SBOM_BYTES } from '@assay/api';
import { cycloneDx, purlOf, scratchDir } from '@assay/testing';
import { alternate, failuresIn, load, median, medianOf, send, timed, type Target } from '../lib/load.ts';
import { osvScanner } from '../lib/osv-scanner.ts';
import { CONNECTIONS, type Setting } from './setting.ts';
import type { NamedCheck } from '../lib/workload.ts';

const documentOf = (items: NamedCheck[]) =>
  cycloneDx(items.map(({ ecosystem, product, version }) => purlOf(ecosystem ?? 'npm', product, version)));

async function post(target: Target, body: Buffer): Promise<void> {
  const { status } = await send(target, '/v1/sbom', body);
  if (status !== 200) throw new Error(`An SBOM got ${status}`);
}

export async function sboms({ feeds, target, board, draw, rounds }: Setting): Promise<void> {
  const dir = scratchDir();
  const scan = osvScanner(feeds, dir);
  for (const size of [100, 2000]) {
    const file = join(dir, 'bench.cdx.json');
    let body: Buffer;
    // Each round has a new document, which both are given once.
    const { ours, theirs } = await alternate(rounds, {
      ours() {
        writeFileSync(file, (body = Buffer.from(JSON.stringify(documentOf(draw.packages(size))))));
        return timed(() => post(target, body));
      },
      theirs: () => timed(() => scan(file)),
    });
    board.ratio(`osv-scanner against Assay, ${size} components`, median(theirs), median(ours), 'ms', ['>=', 100]);
  }
}

export async function besideSboms({ target, board, draw, singles, rounds, seconds }: Setting): Promise<void> {
  const document = documentOf(draw.packages(2000));
  const property = { name: 'bench:padding', value: 'x'.repeat(40) };
  const room = Math.floor((MAX_SBOM_BYTES - JSON.stringify(document).length) / 2000) - ',"properties":[]'.length;
  const properties = Array<object>(Math.floor(room / (JSON.stringify(property).length + 1))).fill(property);
  const body = Buffer.from(
    JSON.stringify({ ...document, components: document.components.map((component) => ({ ...component, properties })) }),
  );
  let posted = 0;

  const { idle, busy } = await alternate(rounds, {
    idle: () => load(target, singles(), CONNECTIONS, seconds),
    async busy() {
      let running = true;
      const checking = load(target, singles(), CONNECTIONS, seconds).finally(() => (running = false));
      for (; running; posted++) await post(target, body);
      return checking;
    },
  });
  board.ratio(
    `p99 beside ${posted} SBOMs of ${(body.length / 2 ** 20).toFixed(2)} MiB against idle`,
    medianOf(busy, 'p99'),
    medianOf(idle, 'p99'),
    'ms',
    ['<=', 5],
  );
  board.figure('  failed requests', failuresIn(busy), '', ['<=', 0]);
}
