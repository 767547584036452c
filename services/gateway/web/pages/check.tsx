// The address says what the page shows: a question's answer, a report, or with neither the recent ones.
import type { SignedIn } from '@assay/contracts';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Dropped } from '../lib/dropped.ts';
import { checkAddress, fieldsIn, isWhole, queryOf, type Arrival, type Fields } from '../lib/question.ts';
import { reportQuery } from '../lib/report.ts';
import { navigate, useLocation } from '../lib/router.tsx';
import { withScanner } from '../lib/scanner.ts';
import { Empty, Notice, PageTitle } from '../parts/basics.tsx';
import { CheckAnswer } from '../parts/check-answer.tsx';
import { CheckForm } from '../parts/check-form.tsx';
import { DropZone } from '../parts/drop-zone.tsx';
import { FileReport } from '../parts/file-report.tsx';
import { RecentChecks } from '../parts/recent-checks.tsx';

/** Makes a report and goes to it. One that a newer question overtakes while its files are read is never billed. */
function useNewReport(account: string, visit: object) {
  const [reading, setReading] = useState<{ visit: object; error?: Error }>();
  const wanted = useRef<object>(undefined);
  useLayoutEffect(() => () => void (wanted.current = undefined), [visit]);

  function start(make: () => Promise<string>): void {
    const mine = (wanted.current = { visit });
    setReading(mine);
    make()
      .then(async (id) => {
        if (wanted.current === mine) await withScanner((scanner) => scanner.ask(account, id));
        if (wanted.current === mine) navigate(checkAddress(reportQuery(id)));
      })
      .catch((error: Error) => wanted.current === mine && setReading({ visit, error }));
  }
  return { reading: reading?.visit === visit ? reading : undefined, start };
}

/** The readers put commands between backticks. */
function Refusal({ error }: { error: Error }) {
  const parts = error.message.replace(/\.$/, '').split('`');
  return (
    <Notice tone="bad">{parts.map((part, at) => (at % 2 ? <kbd>{part}</kbd> : part))}. Nothing was billed.</Notice>
  );
}

export function CheckPage({ account: { account_id: account } }: Pick<SignedIn, 'account'>) {
  const visit = useLocation();
  const [asked, report] = [fieldsIn(visit.query), visit.query.get('report')];
  const [draft, setDraft] = useState({ visit, fields: asked });
  const fields = draft.visit === visit ? draft.fields : asked;
  const { reading, start } = useNewReport(account, visit);

  function check(question: Fields): void {
    const isHere = !report && queryOf(question) === queryOf(asked);
    navigate(checkAddress(queryOf(question)), isHere ? 'replaceState' : 'pushState', 'asked' satisfies Arrival);
  }
  const scan = (list: () => Dropped[] | Promise<Dropped[]>) =>
    start(async () => {
      const files = await list();
      return withScanner((scanner) => scanner.read(files));
    });

  function shown() {
    if (reading?.error) return <Refusal error={reading.error} />;
    if (reading) return <Empty>Reading…</Empty>;
    if (report) {
      const again = () => start(() => withScanner((scanner) => scanner.copy(account, report)));
      return <FileReport key={report} account={account} id={report} query={visit.query} onAgain={again} />;
    }
    if (!isWhole(asked)) return <RecentChecks account={account} />;
    const isEdited = queryOf(fields) !== queryOf(asked);
    return <CheckAnswer {...{ account, visit, isEdited }} fields={asked} onAgain={() => check(asked)} />;
  }

  return (
    <>
      <PageTitle title="Check">A check counts as one call, and so does each distinct package in a file.</PageTitle>
      <section class="card" aria-label="What to check">
        <CheckForm
          fields={fields}
          onChange={(changed) => setDraft({ visit, fields: { ...fields, ...changed } })}
          onCheck={() => check(fields)}
        />
        <DropZone onFiles={scan} />
      </section>
      {shown()}
    </>
  );
}
