// The answer to the question in the address: the one under way, the one that is kept, or a new one.
import type { CheckResult } from '@assay/api';
import type { SignedIn, SignedOut } from '@assay/contracts';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { api } from './api.ts';
import { keep, keepOnlyFor, recall } from './kept.ts';
import { mustAsk, queryOf, titleOf, type Arrival, type Fields } from './question.ts';
import { endScanner } from './scanner.ts';

export interface Answer {
  result: CheckResult;
  at: string;
  /** It was not asked for on this visit. */
  isRecalled?: boolean;
}

/** By query. A question that is asked again while it is under way is billed once. */
const underWay = new Map<string, Promise<Answer>>();

async function ask(account: string, fields: Fields): Promise<Answer> {
  const query = queryOf(fields);
  const result = await api<CheckResult>('GET', `/check?${query}&include=cves`);
  const answer = { result, at: new Date().toISOString() };
  await keep(account, { query, kind: 'check', title: titleOf(fields) }, answer);
  return answer;
}

/** Null when the answer was given before, and is not kept. */
async function answerTo(account: string, fields: Fields, arrival: Arrival): Promise<Answer | null> {
  const query = queryOf(fields);
  const [kept] = arrival === 'asked' || underWay.has(query) ? [] : await recall<[Answer]>(account, query);
  const waiting = underWay.get(query);
  if (waiting) return waiting;
  if (!mustAsk(arrival, kept?.at, Date.now())) return kept ? { ...kept, isRecalled: true } : null;
  const asked = ask(account, fields).finally(() => underWay.delete(query));
  underWay.set(query, asked);
  return asked;
}

/** The state of the history's entry says how it was reached. From here on, whoever reaches it has returned. */
function takeArrival(): Arrival {
  const arrival = (history.state as Arrival | null) ?? 'linked';
  history.replaceState('returned' satisfies Arrival, '');
  return arrival;
}

/** `visit` changes with each move in the history. Neither `answer` nor `error` is set while the answer is awaited. */
export function useAnswer(account: string, fields: Fields, visit: object) {
  const query = queryOf(fields);
  const [state, setState] = useState<{ query?: string; answer?: Answer | null; error?: Error }>({});
  const latest = useRef<{ query: string }>(undefined);
  useEffect(() => {
    const arrival = takeArrival();
    // A move within the page, as by the link that skips to the content, is no new question.
    if (arrival !== 'asked' && latest.current?.query === query) return;
    const mine = (latest.current = { query });
    setState(mine);
    answerTo(account, fields, arrival).then(
      (answer) => latest.current === mine && setState({ query, answer }),
      (error: Error) => latest.current === mine && setState({ query, error }),
    );
  }, [visit]);
  return state.query === query ? state : {};
}

/** Forgets the answers of whoever was signed in before. It runs before any page's effects, which read them. */
export function useKeptFor(session: SignedIn | SignedOut | undefined): void {
  const account = session?.account?.account_id;
  useLayoutEffect(() => {
    if (session) void keepOnlyFor(account);
    return endScanner;
  }, [Boolean(session), account]);
}
