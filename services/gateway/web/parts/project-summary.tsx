// What the list of projects and a project's own page both show.
import type { ProjectCounts, ProjectSummary } from '@assay/api';
import { count } from '../lib/format.ts';
import { Link } from '../lib/router.tsx';
import { Notice, SampleNotice } from './basics.tsx';

export const COUNTS: { field: keyof ProjectCounts; title: string; alarming?: true }[] = [
  { field: 'malware', title: 'Malware', alarming: true },
  { field: 'exploited', title: 'Exploited', alarming: true },
  { field: 'blocking', title: 'Blocking', alarming: true },
  { field: 'findings', title: 'Findings' },
  { field: 'unknown', title: 'Not judged' },
  { field: 'components', title: 'Components' },
];

export const Count = ({ value, alarming }: { value: number; alarming?: boolean }) => (
  <span class={value === 0 ? 'muted' : alarming ? 'alarming' : undefined}>{count(value)}</span>
);

/** A whole hash is cut as Git cuts it. Anything else may be a tag, and is kept. */
export const Commit = ({ commit }: { commit: string }) => (
  <code title={commit}>{/^[\da-f]{40,64}$/i.test(commit) ? commit.slice(0, 12) : commit}</code>
);

export const DataNotices = ({ projects }: { projects: ProjectSummary[] }) => (
  <>
    {projects.some(({ dataset }) => dataset) && <SampleNotice />}
    {projects.some(({ stale }) => stale) && (
      <Notice tone="warn">
        <strong>The data is stale.</strong> Recent findings may be missing.{' '}
        <Link to="/portal/coverage">See which feeds are old</Link>.
      </Notice>
    )}
  </>
);
