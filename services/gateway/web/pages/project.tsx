import type { Project } from '@assay/api';
import { useState } from 'preact/hooks';
import { api, isRefusal } from '../lib/api.ts';
import { download } from '../lib/download.ts';
import { count, counted } from '../lib/format.ts';
import { useAction, useResource } from '../lib/hooks.ts';
import { paged, projectPath, PROJECTS_PAGE } from '../lib/projects.ts';
import { Link, navigate } from '../lib/router.tsx';
import { Failure, Loaded, Notice, PageTitle, Stat, When } from '../parts/basics.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Findings, NotJudged } from '../parts/project-findings.tsx';
import { History } from '../parts/project-history.tsx';
import { Files, Policy } from '../parts/project-policy.tsx';
import { Count, COUNTS, DataNotices } from '../parts/project-summary.tsx';
import { VerdictBadge, VERDICTS } from '../parts/verdict.tsx';

/** Few, so that the sections below the findings stay within reach. */
const FIRST_ROWS = 25;
const MAX_FILE_NAME = 100;

/** Null when there is none. A name that no project can have is as unknown as any other. */
async function readProject(name: string): Promise<Project | null> {
  // The browser would take these for steps of the path, and ask another route.
  if (name === '.' || name === '..') return null;
  return api<Project>('GET', `${projectPath(name)}?${paged(FIRST_ROWS)}`).catch((error: Error) => {
    if (isRefusal(error, 404, 422)) return null;
    throw error;
  });
}

async function exportInventory(name: string): Promise<void> {
  const inventory = await api<object>('GET', `${projectPath(name)}/sbom`);
  const stem = (name.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? ['project']).join('-');
  download(
    `${[...stem].slice(0, MAX_FILE_NAME).join('')}.cdx.json`,
    new Blob([JSON.stringify(inventory, null, 2)], { type: 'application/vnd.cyclonedx+json' }),
  );
}

function standingOf({ counts }: Project): string {
  if (counts.components === 0) return 'The inventory is empty, so nothing is shown to be safe.';
  const parts = [
    counts.block > 0 && `${count(counts.block)} blocked`,
    counts.warn > 0 && `${count(counts.warn)} with warnings`,
    counts.unknown > 0 && `${count(counts.unknown)} not judged`,
    counts.allow > 0 && `${count(counts.allow)} allowed`,
  ];
  const accepted = counts.accepted > 0 ? ` ${counted(counts.accepted, 'finding')} accepted.` : '';
  return `${counted(counts.components, 'component')}: ${parts.filter(Boolean).join(', ')}.${accepted}`;
}

function Overview({ project }: { project: Project }) {
  const { name, verdict, counts, commit, note } = project;
  const [deleting, setDeleting] = useState(false);
  const { run, busy, error } = useAction();
  const remove = () => api('DELETE', projectPath(name)).then(() => navigate(PROJECTS_PAGE, 'replaceState'));
  return (
    <section class={`card accent ${VERDICTS[verdict].tone}`} aria-label="Overview">
      <div class="spread">
        <div class="verdict overall">
          <VerdictBadge verdict={verdict} />
          <div>{standingOf(project)}</div>
        </div>
        <div class="buttons">
          <button aria-busy={busy} onClick={() => run(() => exportInventory(name))}>
            Export CycloneDX
          </button>
          <button onClick={() => setDeleting(true)}>Delete</button>
        </div>
      </div>
      <Failure error={error} />
      {note && <Notice tone="warn">{note}</Notice>}
      <DataNotices projects={[project]} />
      <dl class="stats six">
        {COUNTS.map(({ field, title, alarming }) => (
          <Stat label={title}>
            <Count value={counts[field]} alarming={alarming} />
          </Stat>
        ))}
      </dl>
      <dl class="terms ruled">
        <Stat label="Commit">{commit ? <code>{commit}</code> : <span class="muted">None given</span>}</Stat>
        <Stat label="Created">
          <When time={project.created_at} />
        </Stat>
        <Stat label="Last upload">
          <When time={project.uploaded_at} />
        </Stat>
        <Stat label="Last evaluation">
          <When time={project.evaluated_at} />
        </Stat>
        <Stat label="Last full evaluation">
          <When time={project.reconciled_at} />
        </Stat>
      </dl>
      {deleting && (
        <Dialog
          title="Delete this project?"
          action={{ label: 'Delete project', dangerous: true, run: remove }}
          onClose={() => setDeleting(false)}
        >
          <p>
            <strong>{name}</strong> goes for good, with its history and its past inventories. Searches will no longer
            find what it held, and no webhook is sent.
          </p>
        </Dialog>
      )}
    </section>
  );
}

export function OneProject({ name }: { name: string }) {
  const found = useResource(() => readProject(name));
  return (
    <>
      <p>
        <Link to={PROJECTS_PAGE}>All projects</Link>
      </p>
      <PageTitle title={found.value === null ? 'No such project' : (found.value?.name ?? name)} />
      <Loaded from={found}>
        {(project) =>
          project ? (
            <>
              <Overview project={project} />
              <Findings project={project} onReload={found.reload} />
              {project.not_judged.length > 0 && <NotJudged project={project} onReload={found.reload} />}
              <Policy project={project} />
              {project.files.length > 0 && <Files project={project} />}
              <History key={project.evaluated_at} name={project.name} />
            </>
          ) : (
            <p class="card">This account has no project named “{name}”.</p>
          )
        }
      </Loaded>
    </>
  );
}
