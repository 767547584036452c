// One scan, from paths to a report. The command and the MCP server both run it.
import { dirname } from 'node:path';
import type { ProjectSummary } from '@assay/api';
import { userPath } from '@assay/terminal';
import type { Level } from '../report/level.ts';
import { buildReport, type Scan } from '../report/report.ts';
import { connect } from '../server.ts';
import { ask } from './ask.ts';
import { collect } from './collect.ts';
import { isWithin, STDIN } from './files.ts';
import { commitAt, storeScan } from './project.ts';
import { findPolicy, loadTerms } from './terms.ts';
import { rulesOf } from './walk.ts';

export interface ScanOptions {
  failOn: Level;
  policy?: string;
  vex?: string[];
  baseline?: string;
  project?: string;
  commit?: string;
}

const absolute = (path: string) => (path === STDIN ? path : userPath(path));

/** Everything is read before anything is sent, so a file that is refused bills nothing. */
export async function scan(given: string[], options: ScanOptions): Promise<Scan> {
  if (options.commit && !options.project) throw new Error('--commit is stored with a project. Give --project too');
  const paths = (given.length > 0 ? given : ['.']).map(absolute);
  const policy = options.policy ? absolute(options.policy) : findPolicy(paths);
  const [vex, baseline] = [options.vex?.map(absolute), options.baseline && absolute(options.baseline)];
  const terms = await loadTerms({ policy, vex, baseline });

  const exclude = terms.policy.exclude.map((pattern) => pattern.replace(/^\.\//, '/'));
  const excludedIn = (folder: string) =>
    policy && exclude.length > 0
      ? [rulesOf(isWithin(dirname(policy), folder) ? dirname(policy) : folder, exclude)]
      : [];
  const collected = await collect(paths, excludedIn, vex ?? []);
  let project: ProjectSummary | undefined;
  const listing = await ask(collected, async (questions, unasked) => {
    // A scan that found no file is an error, and must not empty the project.
    if (options.project && collected.files.length > 0) {
      const commit = options.commit ?? commitAt(paths[0] ?? STDIN);
      const stored = await storeScan({ name: options.project, commit }, questions, unasked, collected, terms);
      project = stored.project;
      return stored.results;
    }
    const components = questions.map(({ component }) => component);
    return components.length > 0 ? connect().checkComponents(components, { include: 'cves' }) : [];
  });
  return buildReport({ ...listing, project }, terms, options.failOn, new Date());
}
