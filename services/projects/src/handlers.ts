import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@assay/bus';
import { projects } from '@assay/contracts';
import type { Database, Sql } from '@assay/event-store';
import { coalesce, Unavailable } from '@assay/runtime';
import type { Evaluating } from './evaluation/evaluate.ts';
import type { Following } from './evaluation/follow.ts';
import { remove, upload } from './evaluation/upload.ts';
import { settle } from './evaluation/whole.ts';
import { projectId } from './project/identity.ts';
import { exportProject } from './queries/export.ts';
import { findExposure } from './queries/exposure.ts';
import { readHistory, readProject } from './queries/project.ts';
import { isWaiting, listProjects } from './queries/summary.ts';

/** Each of these holds a connection and a whole inventory. The others wait their turn. */
const EVALUATIONS_AT_ONCE = 2;
/** How long a request waits for its projects to be evaluated, before it answers that they are not. */
const SETTLE_MS = 3000;
const LIST_TRIES = 5;
const LIST_PAUSE_MS = 100;

export function serveProjects(
  bus: Bus,
  db: Database,
  evaluating: Evaluating,
  following: Following,
  maxProjects: number,
): void {
  const snapshot = <Result>(read: (sql: Sql) => Promise<Result>) => db.transaction(read, 'snapshot');
  const run = coalesce<() => Promise<unknown>, unknown>(
    { name: 'evaluate', concurrency: EVALUATIONS_AT_ONCE, maxGroup: 1 },
    (tasks) => Promise.all(tasks.map((task) => task())),
  );
  const inTurn = <Result>(task: () => Promise<Result>) => run(task) as Promise<Result>;

  /** Learns of the latest changes, and applies those that concern the project. */
  async function upToDate(id: string) {
    const standing = await following.catchUp();
    if (!standing.current || !(await isWaiting(db, id))) return standing;
    const settled = inTurn(() => settle(evaluating, id)).catch((error: unknown) => {
      if (!(error instanceof Unavailable)) throw error;
    });
    await Promise.race([settled, sleep(SETTLE_MS, undefined, { ref: false })]);
    return standing;
  }

  bus.serve(projects.upload, async (packed, { untilMs }) => {
    const standing = await following.catchUp();
    return inTurn(() => upload(evaluating, packed, { standing, untilMs, maxProjects })).finally(following.wake);
  });
  bus.serve(projects.remove, (project) => remove(evaluating, project));
  bus.serve(projects.get, async (request) => {
    const standing = await upToDate(projectId(request));
    return snapshot((sql) => readProject(sql, projectId(request), request, standing));
  });
  bus.serve(projects.history, async (request) => {
    await upToDate(projectId(request));
    return snapshot((sql) => readHistory(sql, projectId(request), request));
  });
  bus.serve(projects.list, async (request) => {
    const standing = await following.catchUp();
    for (let tries = 1; ; tries++, await sleep(LIST_PAUSE_MS)) {
      const page = await listProjects(db, request, standing);
      if (tries === LIST_TRIES || !standing.current || page.projects.every(({ note }) => !note)) return page;
    }
  });
  bus.serve(projects.export, (project) => snapshot((sql) => exportProject(sql, projectId(project))));
  bus.serve(projects.exposure, (query) => findExposure(db, bus, query));
}
