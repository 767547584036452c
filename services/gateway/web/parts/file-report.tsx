// The report that an address names, from its first request to its last.
import { proxy } from 'comlink';
import { useState } from 'preact/hooks';
import { count, counted } from '../lib/format.ts';
import { useAction, useResource } from '../lib/hooks.ts';
import { outcomeOf, type Progress } from '../lib/report.ts';
import { withScanner } from '../lib/scanner.ts';
import { Failure, Loaded, Notice } from './basics.tsx';
import { ReportEntries } from './report-entries.tsx';
import { ReportExports } from './report-exports.tsx';
import { ReportSummary } from './report-summary.tsx';
import { VERDICTS } from './verdict.tsx';

interface Props {
  account: string;
  id: string;
  query: URLSearchParams;
  onAgain: () => void;
}

function Asking({ title, done, total }: Progress) {
  const [isStopping, setStopping] = useState(false);
  const stop = () => {
    setStopping(true);
    void withScanner((scanner) => scanner.stop());
  };
  return (
    <section class="card" aria-label="Progress">
      <h2>{title}</h2>
      <progress value={done} max={total} aria-label="Packages checked" />
      <div class="spread">
        <p class="muted" role="status">
          Checked {count(done)} of {counted(total, 'package')}. A rate limit can pause this for a minute.
        </p>
        <button type="button" disabled={isStopping} onClick={stop}>
          {isStopping ? 'Stopping…' : 'Stop'}
        </button>
      </div>
    </section>
  );
}

export function FileReport({ account, id, query, onAgain }: Props) {
  const [progress, setProgress] = useState<Progress>();
  const opened = useResource(() => {
    let isOpening = true;
    // Progress has a channel of its own, so its last message can come after the report.
    const onProgress = proxy((now: Progress) => void (isOpening && setProgress(now)));
    return withScanner((scanner) => scanner.open(account, id, onProgress)).finally(() => {
      isOpening = false;
      setProgress(undefined);
    });
  });
  const resuming = useAction();
  const resume = () => resuming.run(() => withScanner((scanner) => scanner.ask(account, id)).then(opened.reload));

  if (progress) return <Asking {...progress} />;
  return (
    <Loaded from={opened}>
      {(report) =>
        report ? (
          <section class={`card accent report ${VERDICTS[outcomeOf(report).verdict].tone}`} aria-label="Result">
            <Failure error={resuming.error} />
            <ReportSummary report={report} onAgain={onAgain} onResume={resume} />
            <ReportEntries id={id} entries={report.entries} query={query} />
            <ReportExports account={account} id={id} />
          </section>
        ) : (
          <Notice tone="warn">
            This browser does not hold that report. A report stays in the browser that made it, until you sign out or
            newer ones take its place. Drop the files again, or ask for an export of it.
          </Notice>
        )
      }
    </Loaded>
  );
}
