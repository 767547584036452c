import { describeProblems } from '@assay/api';
import { COMPROMISE_CONFIRMED, COMPROMISE_RETRACTED, CompromiseEvent } from '@assay/contracts';
import { unreadablePart } from './claim.ts';

/** Reads a compromise event as every consumer does. The error's message says what is wrong with it. */
export function readCompromise(json: unknown, subject = COMPROMISE_CONFIRMED): CompromiseEvent {
  if (subject !== COMPROMISE_CONFIRMED && subject !== COMPROMISE_RETRACTED) {
    throw new Error(`the subject must be ${COMPROMISE_CONFIRMED} or ${COMPROMISE_RETRACTED}`);
  }
  const parsed = CompromiseEvent.safeParse(json);
  if (!parsed.success) throw new Error(describeProblems(parsed.error, 'the event'));
  const unreadable = unreadablePart(parsed.data);
  if (unreadable !== undefined) throw new Error(unreadable);
  return parsed.data;
}
