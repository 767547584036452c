// One scan, from paths to a report. The command and the MCP server both run it.
import {
  answered,
  buildReport,
  collect,
  excludedBy,
  findPolicy,
  loadTerms,
  planOf,
  STDIN,
  type Level,
  type Scan,
} from '@assay/scan';
import { userPath } from '@assay/terminal';
import { connect } from '../server.ts';
import { DISK } from './disk.ts';
import { commitAt, storeScan } from './project.ts';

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
  const policy = options.policy ? absolute(options.policy) : findPolicy(DISK, paths);
  const [vex, baseline] = [options.vex?.map(absolute), options.baseline && absolute(options.baseline)];
  const terms = await loadTerms(DISK, { policy, vex, baseline });
  const collected = await collect(DISK, paths, excludedBy(terms, policy), vex ?? []);
  const plan = planOf(DISK, collected);

  // A scan that found no file is an error, and must not empty the project.
  if (options.project && collected.files.length > 0) {
    const commit = options.commit ?? commitAt(paths[0] ?? STDIN);
    const { project, results } = await storeScan({ name: options.project, commit }, plan, collected, terms);
    return buildReport({ ...answered(plan, results), project }, terms, options.failOn, new Date());
  }
  const components = plan.questions.map(({ component }) => component);
  const rows = components.length > 0 ? await connect().checkComponents(components, { include: 'cves' }) : [];
  return buildReport(answered(plan, rows), terms, options.failOn, new Date());
}
