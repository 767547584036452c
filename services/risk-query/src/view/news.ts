// Tells other services what has changed.
import { hash } from 'node:crypto';
import { DistroId } from '@assay/api';
import type { Bus } from '@assay/bus';
import { envelope, RISK_CHANGED, type RiskChanged, type RiskChanges } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import type { Loop, Service } from '@assay/runtime';
import type { Behind } from '../incidents/lag.ts';
import { currentGeneration, REFERENCE_PREFIX } from './changes.ts';
import type { View } from './view.ts';

const MAX_WRITES = 500;
/** A reply ends with the write that takes it past this. */
const MAX_SUBJECTS = 5000;

/** Publishes the newest generation. Wake the loop after a write. */
export function announceChanges(service: Service, bus: Bus, db: Sql): Loop {
  let announced: number | undefined;
  return service.every(5000, 'announcing changes', async () => {
    const generation = await currentGeneration(db);
    if (generation === announced) return;
    await bus.publish(RISK_CHANGED, { ...envelope(RISK_CHANGED), generation } satisfies RiskChanged);
    announced = generation;
  });
}

/** What the next writes touched, and the last of them. Undefined when that is no longer known, or may be anything. */
async function nextWrites(sql: Sql, after: number, upTo: number) {
  if (after === upTo) return { generation: upTo, touched: [] };
  const rows = await sql.query<{ generation: number; subjects: string[] | null }>(
    `SELECT generation, subjects FROM (
       SELECT *, sum(cardinality(subjects)) OVER (ORDER BY generation) - cardinality(subjects) AS before
       FROM (SELECT * FROM changes WHERE generation > $1 AND generation <= $2 ORDER BY generation LIMIT ${MAX_WRITES}) next) sized
     WHERE before IS NULL OR before < ${MAX_SUBJECTS} ORDER BY generation`,
    [after, upTo],
  );
  if (rows.length === 0 || rows.some(({ generation, subjects }, at) => !subjects || generation !== after + at + 1))
    return undefined;
  return { generation: after + rows.length, touched: [...new Set(rows.flatMap(({ subjects }) => subjects ?? []))] };
}

function coverageOf({ dataset: { starter, advisoriesLoaded, productsLoading }, releases }: View): string {
  const covered = DistroId.options.map((distro) => releases.covered(distro).sort());
  return hash('sha256', JSON.stringify([starter, advisoriesLoaded, productsLoading, covered]), 'base64url');
}

export async function changesAfter(
  sql: Sql,
  view: View,
  isBehind: () => Behind,
  after: number,
): Promise<Omit<RiskChanges, 'checks_per_second'>> {
  await view.sync([]);
  await view.requireReady();
  const { generation: newest, dataset } = view;
  const state = {
    coverage: coverageOf(view),
    behind: Object.values(isBehind()).includes(true),
    starter: dataset.starter,
    stale: Object.values(dataset.freshness).some(({ staleAtMs }) => Date.now() > staleAtMs),
  };
  const next = await nextWrites(sql, after, newest);
  if (!next) return { ...state, generation: newest, more: false, subjects: null, references: true };

  const subjects = next.touched.filter((key) => !key.startsWith(REFERENCE_PREFIX));
  const hasOnlyAdvisories = (subject: string) => view.subjects.get(subject) === 'advisories';
  return {
    ...state,
    generation: next.generation,
    more: next.generation < newest,
    subjects: {
      incidents: subjects.filter((subject) => !hasOnlyAdvisories(subject)),
      advisories: subjects.filter(hasOnlyAdvisories),
    },
    references: subjects.length < next.touched.length,
  };
}
