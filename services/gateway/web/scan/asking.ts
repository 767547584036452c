// Asks about a job's packages a piece at a time, so that a failure loses nothing that was paid for.
import type { SbomRow } from '@assay/api';
import type { Client } from '@assay/client';
import { splitIntoSboms } from '@assay/client/split';
import { answered, buildReport, type Plan, type Scan } from '@assay/scan';
import type { Job } from './read-dropped.ts';

/** The answer to one request. Each row has the number of its question. */
export interface Piece {
  at: string;
  rows: [question: number, SbomRow][];
}

const NOT_ASKED = 'it has not been checked yet';

const rowsIn = (pieces: Piece[]) => new Map(pieces.flatMap(({ rows }) => rows));

/** The questions that have no answer, and those on which the server failed. */
export function openIn({ questions }: Plan, pieces: Piece[]) {
  const rows = rowsIn(pieces);
  return questions.flatMap(({ component }, number) => (rows.get(number)?.error === null ? [] : { number, component }));
}

export async function* askRest(plan: Plan, pieces: Piece[], client: Client): AsyncIterable<Piece> {
  const open = openIn(plan, pieces);
  for (const { length } of splitIntoSboms(open.map(({ component }) => component))) {
    const asked = open.splice(0, length);
    const components = asked.map(({ component }) => component);
    const rows = await client.checkComponents(components, { include: 'cves' });
    yield { at: new Date().toISOString(), rows: asked.map(({ number }, at) => [number, rows[at] as SbomRow]) };
  }
}

/** The report that `assay scan` makes of these answers. While any is missing, it has an error and is no pass. */
export function scanOf({ plan, terms }: Job, pieces: Piece[], now: Date): Scan {
  const known = rowsIn(pieces);
  const rows = plan.questions.map(
    ({ component: { ref, purl, name, version } }, number): SbomRow =>
      known.get(number) ?? {
        ...{ bom_ref: ref, purl, name, version, ecosystem: null },
        ...{ outside_coverage: false, outside_coverage_reason: null, result: null, error: NOT_ASKED },
      },
  );
  const billedCalls = pieces.reduce((calls, piece) => calls + piece.rows.length, 0);
  const scan = buildReport({ ...answered(plan, rows), billedCalls }, terms, 'block', now);
  const unasked = rows.length - known.size;
  if (unasked > 0) scan.report.summary.error = `${unasked} of ${rows.length} packages have not been checked`;
  return scan;
}
