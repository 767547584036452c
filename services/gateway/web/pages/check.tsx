import { ECOSYSTEM_TITLES, type CheckResult, type SbomResponse } from '@assay/api';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useAction } from '../lib/hooks.ts';
import { Empty, Failure, PageTitle } from '../parts/basics.tsx';
import { Result } from '../parts/result.tsx';
import { SbomReport } from '../parts/sbom-report.tsx';
import { VERDICTS } from '../parts/verdict.tsx';

const MAX_SBOM_BYTES = 4 * 1024 * 1024;

type Answer = { result: CheckResult } | { report: SbomResponse; fileName: string };

const isPurl = (text: string) => /^\s*pkg:/i.test(text);

async function checkOne(field: (name: string) => string): Promise<Answer> {
  const [name, version] = [field('product').trim(), field('version').trim()];
  const query = new URLSearchParams({ [isPurl(name) ? 'purl' : 'product']: name, include: 'cves' });
  if (version) query.set('version', version);
  if (!isPurl(name) && field('ecosystem')) query.set('ecosystem', field('ecosystem'));
  return { result: await api<CheckResult>('GET', `/check?${query.toString()}`) };
}

async function checkSbom(file: File): Promise<Answer> {
  if (file.size > MAX_SBOM_BYTES) throw new Error('This file is larger than the limit of 4 MiB.');
  return { report: await api<SbomResponse>('POST', '/sbom?include=cves&coverage=all', file), fileName: file.name };
}

const announce = (answer: Answer) =>
  'result' in answer ? `Verdict: ${VERDICTS[answer.result.verdict].label}` : 'The SBOM has been checked.';

function DropZone({ onFile }: { onFile: (file: File) => void }) {
  const [over, setOver] = useState(false);
  const take = (file: File | undefined) => file && onFile(file);
  return (
    <label
      class={over ? 'drop over' : 'drop'}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer?.files[0]);
      }}
    >
      <span>
        Or drop an SBOM here, or <u>choose a file</u>
      </span>
      <small class="muted">CycloneDX or SPDX JSON, up to 4 MiB and 2,000 components</small>
      <input
        class="unseen"
        type="file"
        onChange={({ currentTarget: input }) => {
          take(input.files?.[0]);
          input.value = ''; // So that the same file can be chosen again.
        }}
      />
    </label>
  );
}

export function CheckPage() {
  const [answer, setAnswer] = useState<Answer>();
  const { run, busy, error } = useAction();
  const given = new URLSearchParams(location.search);
  const [registry, setRegistry] = useState(given.get('ecosystem') ?? '');
  const [name, setName] = useState(given.get('purl') ?? given.get('product') ?? '');
  const ask = (question: () => Promise<Answer>) =>
    run(() => {
      setAnswer(undefined);
      return question().then(setAnswer);
    });

  return (
    <>
      <PageTitle title="Check">A check counts as one call, and so does each row of an SBOM.</PageTitle>
      <section class="card" aria-label="What to check">
        <form class="fields" onSubmit={onSubmit((field) => ask(() => checkOne(field)))}>
          <label class="grow">
            Package or product
            <input
              name="product"
              value={name}
              onInput={(event) => setName(event.currentTarget.value)}
              placeholder="log4j, or a package URL such as pkg:npm/lodash@4.17.20"
              required
              {...VERBATIM}
            />
          </label>
          <label>
            Version
            <input
              name="version"
              placeholder={isPurl(name) ? 'As in the URL' : '2.14.1'}
              required={!isPurl(name)}
              {...VERBATIM}
            />
          </label>
          <label>
            Registry
            <select
              name="ecosystem"
              disabled={isPurl(name)}
              value={registry}
              onChange={(event) => setRegistry(event.currentTarget.value)}
            >
              <option value="">Any</option>
              {Object.entries(ECOSYSTEM_TITLES).map(([value, name]) => (
                <option value={value}>{name}</option>
              ))}
            </select>
          </label>
          <button class="primary" aria-busy={busy}>
            Check
          </button>
        </form>
        <DropZone onFile={(file) => ask(() => checkSbom(file))} />
      </section>
      <p class="unseen" role="status">
        {answer && announce(answer)}
      </p>
      <Failure error={error} />
      {!answer && !error && (
        <Empty>{busy ? 'Checking…' : 'The verdict, its reasons and the version to move to will appear here.'}</Empty>
      )}
      {answer &&
        ('result' in answer ? (
          <section class={`card accent ${VERDICTS[answer.result.verdict].tone}`} aria-label="Result">
            <Result result={answer.result} />
          </section>
        ) : (
          <SbomReport {...answer} />
        ))}
    </>
  );
}
