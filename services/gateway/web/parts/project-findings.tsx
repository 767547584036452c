import { TITLES, type BriefFinding, type Project, type ProjectFinding, type ProjectLocation } from '@assay/api';
import { api } from '../lib/api.ts';
import { capitalized, count, counted } from '../lib/format.ts';
import { idOf, paged, projectPath, searchPage } from '../lib/projects.ts';
import { Link } from '../lib/router.tsx';
import { Badge, Empty, Notice, When } from './basics.tsx';
import { More, usePages } from './more.tsx';
import { Table } from './table.tsx';
import { VerdictBadge } from './verdict.tsx';

const MORE_ROWS = 250;

interface Props {
  project: Project;
  onReload: () => void;
}

const editionOf = ({ uploaded_at, counts }: Project) => JSON.stringify([uploaded_at, counts]);

/** A cursor is a position, so the pages of a project that has changed between them do not fit together. */
function useProjectPages(project: Project) {
  const { pages, more } = usePages(project, (cursor) =>
    api<Project>('GET', `${projectPath(project.name)}?${paged(MORE_ROWS, cursor)}`),
  );
  const fitting = pages.filter((page) => editionOf(page) === editionOf(project));
  return { pages: fitting, more, changed: fitting.length < pages.length };
}

const Changed = ({ onReload }: Pick<Props, 'onReload'>) => (
  <Notice tone="warn">
    <div class="spread" role="status">
      This project has changed since the page was loaded.
      <button onClick={onReload}>Load it again</button>
    </div>
  </Notice>
);

function Place({ location: { file, direct, development, path = [] } }: { location: ProjectLocation }) {
  const kinds = [direct !== undefined && (direct ? 'direct' : 'indirect'), development && 'development'];
  return (
    <small class="facts muted">
      {file && <code>{file}</code>}
      {kinds.some(Boolean) && <span>{capitalized(kinds.filter(Boolean).join(', '))}</span>}
      {path.length > (direct ? 1 : 0) && <code>{path.join(' → ')}</code>}
    </small>
  );
}

function Places({ of: { locations, location_count } }: { of: Pick<ProjectFinding, 'locations' | 'location_count'> }) {
  const [first, ...others] = locations;
  if (!first) return null;
  const unlisted = location_count - locations.length;
  return (
    <>
      <Place location={first} />
      {location_count > 1 && (
        <details class="places">
          <summary>{counted(location_count - 1, 'other place')}</summary>
          {others.map((location) => (
            <Place location={location} />
          ))}
          {unlisted > 0 && <small class="muted">{count(unlisted)} not listed here</small>}
        </details>
      )}
    </>
  );
}

function Subject({ finding }: { finding: ProjectFinding }) {
  const { name, version, ecosystem, purl, kind, ids, summary, severity, cvss_score } = finding;
  const id = idOf(finding);
  return (
    <div class="tight">
      <p title={purl}>
        <strong>{name}</strong> {version} {ecosystem && <small class="muted">on {TITLES[ecosystem]}</small>}
      </p>
      <p class="facts">
        {ids.includes(id) ? <Link to={searchPage(id)}>{id}</Link> : kind !== 'malware' && <span>{id}</span>}
        {ids.map((other) => other !== id && <small class="muted">{other}</small>)}
        {kind === 'malware' && <Badge tone="bad">Malware</Badge>}
        {finding.actively_exploited && <Badge tone="bad">Exploited</Badge>}
        {cvss_score !== null ? (
          <Badge tone="plain">CVSS {cvss_score.toFixed(1)}</Badge>
        ) : (
          severity && <Badge tone="plain">{capitalized(severity.toLowerCase())} severity</Badge>
        )}
      </p>
      {summary && <p>{summary}</p>}
      <Places of={finding} />
    </div>
  );
}

export const FindingBadge = ({ finding: { verdict, accepted } }: { finding: BriefFinding }) =>
  accepted ? <Badge tone="plain">Accepted</Badge> : <VerdictBadge verdict={verdict} />;

const Acceptance = ({ by, file, expires, reason }: NonNullable<BriefFinding['accepted']>) => (
  <small>
    By {by === 'vex' ? 'a VEX statement' : 'an exception'}
    {file && ` in ${file}`}
    {expires && (
      <>
        {' '}
        until <span class="nowrap">{expires}</span>
      </>
    )}
    : {reason}
  </small>
);

function Decision({ finding }: { finding: ProjectFinding }) {
  const { verdict, reason, accepted, expired } = finding;
  return (
    <div class="tight">
      <p>
        <FindingBadge finding={finding} />
      </p>
      {accepted && <Acceptance {...accepted} />}
      <small class="muted">{accepted ? `Would ${verdict}: ${reason}` : capitalized(reason)}</small>
      {expired && !accepted && (
        <small class="alarming">
          Its exception expired on <span class="nowrap">{expired}</span>
        </small>
      )}
    </div>
  );
}

export function Findings({ project, onReload }: Props) {
  const { pages, more, changed } = useProjectPages(project);
  const rows = pages.flatMap(({ findings }) => findings);
  return (
    <section class="card findings" aria-label="Findings">
      <h2>Findings</h2>
      {rows.length === 0 ? (
        <Empty>
          {project.dataset ? 'Nothing found in the sample data.' : 'Nothing found in the components that were judged.'}
        </Empty>
      ) : (
        <Table
          label="Findings, worst first"
          rows={rows}
          columns={[
            { title: 'Finding', cell: (finding) => <Subject finding={finding} /> },
            { title: 'Verdict', cell: (finding) => <Decision finding={finding} /> },
            { title: 'Move to', cell: ({ move_to }) => move_to ?? '–' },
            { title: 'Since', cell: ({ since }) => <When time={since} /> },
          ]}
        />
      )}
      {changed ? (
        <Changed onReload={onReload} />
      ) : (
        <More {...more} label="More findings" progress={{ shown: rows.length, total: project.counts.findings }} />
      )}
    </section>
  );
}

export function NotJudged({ project, onReload }: Props) {
  const { pages, more, changed } = useProjectPages(project);
  const rows = pages.flatMap(({ not_judged }) => not_judged);
  return (
    <section class="card halves" aria-label="Not judged">
      <div>
        <h2>Not judged</h2>
        <p class="muted">Assay cannot say whether these are safe.</p>
      </div>
      <Table
        label="Components that were not judged"
        rows={rows}
        columns={[
          {
            title: 'Component',
            cell: (row) => (
              <div class="tight">
                <p title={row.purl ?? undefined}>
                  <strong>{row.name}</strong> {row.version}
                </p>
                <Places of={row} />
              </div>
            ),
          },
          { title: 'Why', cell: ({ reason }) => reason },
        ]}
      />
      {changed ? (
        <Changed onReload={onReload} />
      ) : (
        <More {...more} label="More components" progress={{ shown: rows.length, total: project.counts.unknown }} />
      )}
    </section>
  );
}
