// What a report comes to, and all that keeps it from being a pass.
import { capitalized, count, counted } from '../lib/format.ts';
import { outcomeOf, reasonsIn, type Report } from '../lib/report.ts';
import { Notice, SampleNotice } from './basics.tsx';
import { ONCE } from './check-form.tsx';
import { CheckedAt } from './checked-at.tsx';
import { VerdictBadge } from './verdict.tsx';

const MAX_REASONS = 8;

function Unfinished({ report: { open, questions, failure }, onResume }: { report: Report; onResume: () => void }) {
  return (
    <Notice tone="bad">
      <div class="spread" {...ONCE}>
        <p class="overall">
          <strong>
            Not finished: {count(open)} of {counted(questions, 'package')} still to check.
          </strong>{' '}
          {failure && `${capitalized(failure.replace(/\.$/, ''))}.`}
        </p>
        <button type="button" onClick={onResume}>
          Check the rest ({counted(open, 'call')})
        </button>
      </div>
    </Notice>
  );
}

function Lines({ title, lines }: { title: string; lines: string[] }) {
  return lines.length === 0 ? null : (
    <details>
      <summary>{title}</summary>
      <ul>
        {lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    </details>
  );
}

export function ReportSummary(props: { report: Report; onAgain: () => void; onResume: () => void }) {
  const { report, onAgain, onResume } = props;
  const { title, at, summary, files, questions } = report;
  const { verdict, text } = outcomeOf(report);
  const reasons = reasonsIn(report.entries).map(([reason, times]) => `${capitalized(reason)}: ${count(times)}`);
  const more = reasons.length > MAX_REASONS ? [`And ${counted(reasons.length - MAX_REASONS, 'other reason')}`] : [];
  return (
    <>
      {at && (
        <CheckedAt at={at} cost={counted(questions, 'call')} onAgain={onAgain}>
          {counted(summary.components, 'component')}, billed as {counted(summary.billed_calls, 'call')}.
        </CheckedAt>
      )}
      <div class="verdict">
        <VerdictBadge verdict={verdict} />
        <div>
          <h2>{title}</h2>
          <p role="status">
            {text} {summary.policy && `Judged under ${summary.policy.file}.`}
          </p>
        </div>
      </div>
      {report.open > 0 && <Unfinished report={report} onResume={onResume} />}
      {summary.dataset && <SampleNotice />}
      {!report.isKept && (
        <Notice tone="warn">
          This browser could not store the report, so a reload loses it. Export it to keep it.
        </Notice>
      )}
      <div class="tight">
        <Lines title="Why some were not judged" lines={[...reasons.slice(0, MAX_REASONS), ...more]} />
        <Lines
          title={`Read from ${counted(files.length, 'file')}`}
          lines={files.map(({ path, format, packages }) => `${path}: ${format}, ${counted(packages, 'package')}`)}
        />
      </div>
    </>
  );
}
