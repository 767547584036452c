import { useAnswer } from '../lib/answers.ts';
import { titleOf, type Fields } from '../lib/question.ts';
import { Empty, Failure, Notice } from './basics.tsx';
import { CheckedAt } from './checked-at.tsx';
import { Result } from './result.tsx';
import { VERDICTS } from './verdict.tsx';

interface Props {
  account: string;
  fields: Fields;
  visit: object;
  /** The form holds another question than this one. */
  isEdited: boolean;
  onAgain: () => void;
}

export function CheckAnswer({ account, fields, visit, isEdited, onAgain }: Props) {
  const { answer, error } = useAnswer(account, fields, visit);
  if (isEdited) return <Empty>Press Check to ask about what is in the form.</Empty>;
  const verdict = answer && VERDICTS[answer.result.verdict];
  return (
    <>
      <p class="unseen" role="status">
        {verdict && `Verdict: ${verdict.label}`}
      </p>
      <Failure error={error} />
      {answer === undefined && !error && <Empty>Checking {titleOf(fields)}…</Empty>}
      {answer === null && (
        <Notice tone="plain">This browser holds no answer for {titleOf(fields)}. Press Check to ask.</Notice>
      )}
      {answer && (
        <section class={`card accent ${verdict?.tone}`} aria-label="Result">
          <CheckedAt at={answer.at} cost="1 call" onAgain={onAgain}>
            {answer.isRecalled && <strong>This is the answer from then, kept in this browser.</strong>}
          </CheckedAt>
          <Result result={answer.result} />
        </section>
      )}
    </>
  );
}
