import type { ProjectPage, ProjectSummary } from '@assay/api';
import { api } from '../lib/api.ts';
import { useResource } from '../lib/hooks.ts';
import { paged, projectPage } from '../lib/projects.ts';
import { Link } from '../lib/router.tsx';
import { Badge, Loaded, Notice, When } from './basics.tsx';
import { Copyable } from './copy.tsx';
import { More, usePages } from './more.tsx';
import { Commit, Count, COUNTS, DataNotices } from './project-summary.tsx';
import { Table } from './table.tsx';
import { VerdictBadge } from './verdict.tsx';

const PAGE_SIZE = 50;

const readPage = (cursor?: string) => api<ProjectPage>('GET', `/projects?${paged(PAGE_SIZE, cursor)}`);

const NoProjects = () => (
  <section class="card">
    <h2>No projects yet</h2>
    <p>
      A project is an inventory that Assay keeps, and judges again when the data changes. To make one, scan a repository
      with a <Link to="/portal/keys">key</Link>:
    </p>
    <Copyable label="Command to scan" text="assay scan --project NAME" />
    <p>Or upload a CycloneDX or SPDX document:</p>
    <Copyable
      label="Command to upload"
      text={`curl -X PUT ${location.origin}/v1/projects/NAME -H "Authorization: Bearer $ASSAY_API_KEY" -H "Content-Type: application/json" --data-binary @bom.json`}
    />
  </section>
);

const Name = ({ project: { name, commit, uploaded_at, evaluated_at, note } }: { project: ProjectSummary }) => (
  <>
    <strong>
      <Link to={projectPage(name)}>{name}</Link>
    </strong>{' '}
    {note && <Badge tone="warn">Behind</Badge>}
    <small class="facts muted">
      {commit && <Commit commit={commit} />}
      <span>
        Uploaded <When time={uploaded_at} />
      </span>
      <span>
        Evaluated <When time={evaluated_at} />
      </span>
    </small>
  </>
);

function Projects({ first }: { first: ProjectPage }) {
  const { pages, more } = usePages(first, readPage);
  // A project whose rank changes between two pages can be on both.
  const projects = [...new Map(pages.flatMap((page) => page.projects).map((each) => [each.name, each])).values()];
  const notes = [...new Set(projects.flatMap(({ note }) => note ?? []))];
  return (
    <section class="card projects" aria-label="Projects">
      <h2>All projects, worst first</h2>
      <DataNotices projects={projects} />
      {notes.map((note) => (
        <Notice tone="warn">
          <strong>Where a project is marked “Behind”:</strong> {note}
        </Notice>
      ))}
      <Table
        label="Projects, worst first"
        rows={projects}
        keyOf={({ name }) => name}
        columns={[
          { title: 'Project', cell: (project) => <Name project={project} /> },
          { title: 'Verdict', cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
          ...COUNTS.map(({ field, title, alarming }) => ({
            title,
            kind: 'number' as const,
            cell: ({ counts }: ProjectSummary) => <Count value={counts[field]} alarming={alarming} />,
          })),
        ]}
      />
      <More {...more} label="More projects" />
    </section>
  );
}

export function ProjectList() {
  const first = useResource(readPage);
  return (
    <Loaded from={first}>{(page) => (page.projects.length === 0 ? <NoProjects /> : <Projects first={page} />)}</Loaded>
  );
}
