import type { Exposure } from '@assay/api';
import { useId, useLayoutEffect, useState } from 'preact/hooks';
import { api, isRefusal } from '../lib/api.ts';
import { counted } from '../lib/format.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useResource } from '../lib/hooks.ts';
import { paged, projectPage, PROJECTS_PAGE, searchPage } from '../lib/projects.ts';
import { Link, navigate } from '../lib/router.tsx';
import { Badge, Loaded, Moment, Notice } from './basics.tsx';
import { More, usePages } from './more.tsx';
import { Table } from './table.tsx';

const PAGE_SIZE = 100;

type Kind = 'purl' | 'advisory';

/** Only chooses the parameter. Whether the text is well formed is for the server to say. */
function kindOf(text: string): Kind | undefined {
  if (/^pkg:/i.test(text)) return 'purl';
  return /^[a-z][a-z\d]*-[\w.:-]+$/i.test(text) ? 'advisory' : undefined;
}

const Advice = () => (
  <>
    Give a package URL such as <code>pkg:npm/lodash</code> or <code>pkg:pypi/django@2.2</code>, or an advisory id such
    as <code>CVE-2021-44228</code>.
  </>
);

interface Question {
  kind: Kind;
  text: string;
}

const ask = ({ kind, text }: Question, cursor?: string) =>
  api<Exposure>('GET', `/exposure?${kind}=${encodeURIComponent(text)}&${paged(PAGE_SIZE, cursor)}`);

function Holders({ question, first }: { question: Question; first: Exposure }) {
  const { pages, more } = usePages(first, (cursor) => ask(question, cursor));
  const rows = pages.flatMap(({ projects }) => projects);
  const holders = new Set(rows.map(({ project }) => project)).size;
  const sought = question.kind === 'purl' ? question.text : `a version that ${question.text} affects`;
  const have = holders === 1 ? 'holds or has held' : 'hold or have held';
  return (
    <>
      <p role="status">
        {holders === 0
          ? `No project ${first.complete_since ? 'holds' : 'holds or has held'} ${sought}.`
          : `${more.next ? 'At least ' : ''}${counted(holders, 'project')} ${have} ${sought}.`}
      </p>
      {holders === 0 && !first.note && (
        <p class="muted">What a scan could not read is not searched. A project lists that under “Not judged”.</p>
      )}
      {first.note && <Notice tone="warn">{first.note}</Notice>}
      {first.complete_since && (
        <Notice tone="warn">
          This answer is complete only since <Moment time={first.complete_since} />. Packages that were removed before
          then may be missing.
        </Notice>
      )}
      {rows.length > 0 && (
        <Table
          label="Projects that hold it, or did"
          rows={rows}
          columns={[
            {
              title: 'Project',
              cell: ({ project }) => (
                <strong>
                  <Link to={projectPage(project)}>{project}</Link>
                </strong>
              ),
            },
            {
              title: 'Package',
              cell: ({ purl, uncertain }) => (
                <>
                  <code>{purl}</code>
                  {uncertain && <span class="muted"> (may be the one)</span>}
                </>
              ),
            },
            { title: 'Since', cell: ({ since }) => <Moment time={since} /> },
            {
              title: 'Until',
              cell: ({ until }) => (until ? <Moment time={until} /> : <Badge tone="warn">Still held</Badge>),
            },
          ]}
        />
      )}
      <More {...more} label="More results" />
    </>
  );
}

/** A refusal is about the text as it was, so it goes once that is `edited`. */
function Answer({ edited, ...question }: Question & { edited: boolean }) {
  const answer = useResource(() => ask(question));
  if (!isRefusal(answer.error, 404, 422))
    return <Loaded from={answer}>{(first) => <Holders question={question} first={first} />}</Loaded>;
  if (edited) return null;
  return (
    <>
      <Notice tone="bad">{answer.error?.message}</Notice>
      {/* A bare name such as left-pad has the form of an advisory id. */}
      {question.kind === 'advisory' && (
        <p class="muted">
          <Advice />
        </p>
      )}
    </>
  );
}

/** `text` is the search in the address. */
export function ExposureSearch({ text }: { text: string }) {
  const [typed, setTyped] = useState(text);
  const [round, setRound] = useState(0);
  const hint = useId();
  const kind = kindOf(text);
  const edited = typed.trim() !== text;
  useLayoutEffect(() => setTyped(text), [text]);

  const search = onSubmit((field) => {
    const wanted = field('q').trim();
    if (wanted === text) setRound(round + 1);
    else navigate(wanted ? searchPage(wanted) : PROJECTS_PAGE);
  });

  return (
    <section class="card" aria-label="Search">
      <form class="tight" role="search" onSubmit={search}>
        <div class="fields">
          <label class="grow">
            Who runs this?
            <input
              type="search"
              name="q"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
              placeholder="pkg:npm/lodash or CVE-2021-44228"
              aria-describedby={hint}
              {...VERBATIM}
            />
          </label>
          <button class="primary">Search</button>
        </div>
        <small id={hint} class="muted">
          A package URL, with or without a version, or an advisory id. Past inventories are searched too.
        </small>
      </form>
      {/* Each search has an Answer of its own, so nothing of an earlier one can show under it. */}
      {kind && <Answer key={`${round} ${text}`} kind={kind} text={text} edited={edited} />}
      {text && !kind && !edited && (
        <Notice tone="bad">
          That is neither a package URL nor an advisory id. <Advice />
        </Notice>
      )}
    </section>
  );
}
