// Evaluates projects. The caller's transaction holds each project's lock from before risk-query is asked until the
// commit, so an older answer never replaces a newer one.
import type { ChangeCause, CheckResult } from '@assay/api';
import type { Bus } from '@assay/bus';
import { planAll } from '@assay/domain';
import type { Addressed, Sql } from '@assay/event-store';
import type { ProjectTerms } from '@assay/policy';
import { counter, pacer, type Pacer } from '@assay/runtime';
import { assess } from '../project/assess.ts';
import { projectDecider, type ProjectCommand } from '../project/decider.ts';
import type { Holding } from '../project/events.ts';
import type { Assessed } from '../project/finding-events.ts';
import type { ProjectState } from '../project/state.ts';
import type { Store } from '../store.ts';
import { loadStates, type Scope } from '../tables/load.ts';
import { ask } from './ask.ts';

const evaluations = counter(
  'assay_project_evaluations_total',
  'Evaluations of a project, or of a part of one',
  'cause',
);

export interface Evaluating {
  bus: Pick<Bus, 'request'>;
  store: Store;
  /** Called after a commit that may have filled the outbox. */
  onCommit: () => void;
}

/** A transaction that may wait for risk-query. A frozen replica gives up its projects after this long. */
export async function holdingLocks<Result>({ store, onCommit }: Evaluating, work: (sql: Sql) => Promise<Result>) {
  const result = await store.transact(async (sql) => {
    await sql.query(`SET LOCAL idle_in_transaction_session_timeout = '15s'`);
    return work(sql);
  });
  onCommit();
  return result;
}

/** Assesses the holdings of several projects, with one round of questions. */
export async function assessAll(
  bus: Evaluating['bus'],
  projects: { holdings: Holding[]; terms: ProjectTerms }[],
  pace: Pacer,
  onResult?: (result: CheckResult) => void,
) {
  const planned = projects.map(({ holdings }) =>
    holdings.map((holding) => ({ holding, plan: planAll(holding.component) })),
  );
  const answers = await ask(
    bus,
    planned.flat().map(({ plan }) => plan),
    { pace, explained: true, onResult },
  );
  const now = new Date();
  const assessed: Assessed[][] = [];
  for (const [at, { terms }] of projects.entries()) {
    const own: Assessed[] = (assessed[at] = []);
    for (const { holding, plan } of planned[at] ?? []) {
      if (pace.due()) await pace.rest();
      own.push({ holding, ...assess(holding, plan, answers.of(plan), terms, now) });
    }
  }
  return { assessed, now, generation: answers.generation };
}

/** Appends what the commands decide. `due` are the rows of that table which were read before risk-query was asked. */
export async function record(
  sql: Sql,
  store: Store,
  commands: Addressed<Exclude<ProjectCommand, { type: 'Delete' }>>[],
  { states, due, now }: { states: Map<string, ProjectState>; due: number[]; now: Date },
): Promise<void> {
  await store.executeAll(sql, projectDecider, commands, { time: now, load: () => Promise.resolve(states) });
  const whole = commands.filter(({ command }) => command.type === 'Upload' || command.whole);
  // `now()` is the start of the transaction, so the answers are no older than it says.
  await sql.query(
    `WITH done AS (DELETE FROM due WHERE id = ANY($3))
     UPDATE schedule SET evaluated_at = now(), reconciled_at = CASE WHEN project_id = ANY($2) THEN now() ELSE reconciled_at END
     WHERE project_id = ANY($1)`,
    [commands.map(({ stream }) => stream), whole.map(({ stream }) => stream), due],
  );
  for (const { command } of commands) evaluations.inc({ cause: command.type === 'Upload' ? 'upload' : command.cause });
}

export async function evaluate(
  sql: Sql,
  { bus, store }: Evaluating,
  scopes: Scope[],
  due: number[],
  cause: ChangeCause,
): Promise<void> {
  const states = await loadStates(sql, scopes);
  const projects = scopes.map(({ id }) => {
    const state = states.get(id);
    if (!state) throw new Error(`The project ${id} is scheduled, and has no state. Rebuild the projections`);
    return { terms: state.terms, holdings: [...state.holdings.values()].map(({ holding }) => holding) };
  });
  const { assessed, now } = await assessAll(bus, projects, pacer());
  const commands = scopes.map(({ id, holdings }, at) => ({
    stream: id,
    command: { type: 'Evaluate' as const, cause, whole: !holdings, assessed: assessed[at] ?? [], now },
  }));
  await record(sql, store, commands, { states, due, now });
}
