// Stores an inventory with its findings, in one transaction.
import { MAX_PROJECT_FINDINGS, type CheckResult } from '@assay/api';
import { isRefusal, parsedSbom, projectUpload, type OfProject } from '@assay/contracts';
import type { Sql } from '@assay/event-store';
import type { Upload } from '@assay/policy';
import { pacer, Rejected } from '@assay/runtime';
import { projectDecider } from '../project/decider.ts';
import { holdingsOf, projectId } from '../project/identity.ts';
import { NEW_PROJECT } from '../project/state.ts';
import { readProject } from '../queries/project.ts';
import { loadStates } from '../tables/load.ts';
import { assessAll, holdingLocks, record, type Evaluating } from './evaluate.ts';
import { rewindTo, type Standing } from './follow.ts';
import { dueRows } from './schedule.ts';

/** The commit and the reply need this long, and an upload that the gateway has given up on must not be stored. */
const COMMIT_MS = 500;

class AccountFull extends Error {}

function requireFewFindings(count: number): void {
  if (count <= MAX_PROJECT_FINDINGS) return;
  const limit = MAX_PROJECT_FINDINGS.toLocaleString('en');
  throw new Rejected(
    'too_large',
    `A project can have ${limit} findings, and this has more. Make several projects of it. Nothing was stored or billed.`,
  );
}

function findingCounter() {
  let count = 0;
  return ({ cve_ids = [], advisory_ids = [] }: CheckResult) =>
    requireFewFindings((count += cve_ids.length + advisory_ids.length));
}

async function requireRoom(sql: Sql, accountId: string, id: string, limit: number): Promise<void> {
  const [others] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM projects WHERE account_id = $1 AND id <> $2',
    [accountId, id],
  );
  if ((others?.count ?? 0) >= limit) throw new AccountFull();
}

interface Terms {
  standing: Standing;
  untilMs: number;
  maxProjects: number;
}

export async function upload(evaluating: Evaluating, packed: Uint8Array, { standing, untilMs, maxProjects }: Terms) {
  const pace = pacer(untilMs - COMMIT_MS);
  await pace.rest();
  const { head, parsed } = projectUpload.unpack(packed);
  const given = parsedSbom.unpack(parsed) as Upload;
  const { account_id, name } = head;
  const [id, holdings] = [projectId(head), holdingsOf(given)];

  async function store(sql: Sql) {
    // Another upload to this project may take seconds. The statement's own time limit still holds.
    await sql.query('SET LOCAL lock_timeout = 0');
    await sql.query(`INSERT INTO schedule VALUES ($1) ON CONFLICT (project_id) DO UPDATE SET retry_at = '-infinity'`, [
      id,
    ]);
    const [states, due] = await Promise.all([loadStates(sql, [{ id }]), dueRows(sql, [id])]);
    const state = states.get(id);
    if (!state) await requireRoom(sql, account_id, id, maxProjects);

    // An SBOM cannot bring a policy, since whoever wrote it could then accept its findings. VEX is about a scan's files.
    const terms = given.terms ?? { ...NEW_PROJECT.terms, policy: (state ?? NEW_PROJECT).terms.policy };
    const {
      assessed: [assessed = []],
      now,
      generation,
    } = await assessAll(evaluating.bus, [{ holdings, terms }], pace, findingCounter());
    requireFewFindings(assessed.reduce((count, { findings }) => count + (findings?.length ?? 0), 0));
    const commit = given.commit ?? head.commit ?? null;
    const command = { type: 'Upload' as const, account_id, name, commit, terms, assessed, now };
    await record(sql, evaluating.store, [{ stream: id, command }], { states, now, due: due.map((row) => row.id) });
    const project = await readProject(sql, id, head, standing);
    if (isRefusal(project)) throw new Error('An upload left no project');

    await rewindTo(sql, generation);
    // Uploads pass the cursor's lock one at a time, so this count is exact.
    if (!state) await requireRoom(sql, account_id, id, maxProjects);
    await pace.rest();
    return project;
  }

  return holdingLocks(evaluating, store).catch((error: unknown) => {
    if (error instanceof AccountFull) return { refused: 'limit_reached' as const, limit: maxProjects };
    throw error;
  });
}

export const remove = ({ store }: Evaluating, project: OfProject) =>
  store.transact(async (sql) => {
    const id = projectId(project);
    await sql.query('SET LOCAL lock_timeout = 0');
    await sql.query('DELETE FROM schedule WHERE project_id = $1', [id]);
    const [decision] = await store.executeAll(sql, projectDecider, [{ stream: id, command: { type: 'Delete' } }], {
      load: () => loadStates(sql, [{ id, holdings: [] }]),
    });
    return isRefusal(decision) ? decision : {};
  });
