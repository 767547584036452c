import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_BATCH_ITEMS, type BatchResponse } from '@assay/api';
import { singleRequests } from '../lib/load.ts';
import type { Scoreboard } from '../lib/scoreboard.ts';
import type { Side, Sides } from './sides.ts';
import type { NamedCheck } from '../lib/workload.ts';

/** These say when a stack imported its feeds, so they differ between two stacks. */
const IMPORT_TIMES = /"(last_updated|ingested_at|first_served_at)":"[^"]+"/g;
const SINGLES_PER_BATCH = 10;
const MAX_SHOWN = 5;

async function send({ url, key }: Side, path: string, body?: string | Uint8Array) {
  const response = await fetch(url + path, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    body,
  });
  return { status: response.status, text: (await response.text()).replace(IMPORT_TIMES, '"$1":""') };
}

/** Sends requests to both sides and compares the answers as text, so that the order of fields counts too. */
function comparison(sides: Sides) {
  const counts = { sent: 0, refused: 0, different: 0 };
  async function compare(label: string, path: string, body?: string | Uint8Array) {
    const [ours, theirs] = await Promise.all([send(sides.ours, path, body), send(sides.theirs, path, body)]);
    counts.sent++;
    if (theirs.status !== 200) counts.refused++;
    if ((ours.status !== theirs.status || ours.text !== theirs.text) && ++counts.different <= MAX_SHOWN) {
      let at = 0;
      while (at < ours.text.length && ours.text[at] === theirs.text[at]) at++;
      const around = ({ status, text }: typeof ours) =>
        JSON.stringify([status, text.slice(Math.max(0, at - 200), at + 100)]);
      console.log(`${label} differs:\n  ours   ${around(ours)}\n  theirs ${around(theirs)}`);
    }
    return theirs;
  }
  return { counts, compare };
}

/** Sends every check in a batch, and every tenth by itself too. Every other batch asks for its CVEs. */
export async function compareChecks(sides: Sides, items: NamedCheck[], board: Scoreboard): Promise<void> {
  const { counts, compare } = comparison(sides);
  const kinds = new Map<string, number>();
  for (let at = 0; at < items.length; at += MAX_BATCH_ITEMS) {
    const batch = items.slice(at, at + MAX_BATCH_ITEMS);
    const include = (at / MAX_BATCH_ITEMS) % 2 === 0 ? '' : 'include=cves';
    const answer = await compare(
      `The batch from check ${at}`,
      `/v1/check/batch?${include}`,
      JSON.stringify({ items: batch }),
    );
    for (const { path } of singleRequests(batch.slice(0, SINGLES_PER_BATCH)))
      await compare(`${path}`, `${path}&${include}`);

    for (const { result } of answer.status === 200 ? (JSON.parse(answer.text) as BatchResponse).results : []) {
      const traits = [
        result?.verdict,
        result?.reason,
        result?.typosquat?.kind,
        result?.supply_chain?.compromised && 'malware',
        result?.also_in[0] && 'also_in',
      ];
      for (const trait of traits) if (trait) kinds.set(trait, (kinds.get(trait) ?? 0) + 1);
    }
  }
  board.list(`  ${items.length} checks`, [...kinds].sort(), '');
  board.figure('  requests refused', counts.refused, `of ${counts.sent}`, ['<=', 0]);
  board.figure('  answers that differ', counts.different, `of ${counts.sent}`, ['<=', 0]);
}

/** Sends every JSON file below `dir`, with and without its CVEs. A refusal must be the same on both sides too. */
export async function compareSboms(sides: Sides, dir: string, board: Scoreboard): Promise<void> {
  const { counts, compare } = comparison(sides);
  const files = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.json'));
  for (const file of files) {
    for (const query of ['', '?include=cves']) await compare(file, `/v1/sbom${query}`, readFileSync(join(dir, file)));
  }
  board.figure(`  ${files.length} SBOM files: requests accepted`, counts.sent - counts.refused, `of ${counts.sent}`, [
    '>=',
    1,
  ]);
  board.figure('  answers that differ', counts.different, `of ${counts.sent}`, ['<=', 0]);
}
