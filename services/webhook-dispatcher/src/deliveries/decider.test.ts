import { expect, test } from 'vitest';
import { deliveryDecider } from './decider.ts';

const { initial, decide, evolve } = deliveryDecider;
const attempt = (status_code) => ({ type: 'RecordAttempt', attempt: { status_code }, retry_at: 'later' });
const COMMANDS = {
  queue: { type: 'Queue' },
  succeed: attempt(204),
  fail: attempt(500),
  redirect: attempt(302),
  timeout: attempt(null),
  retry: { type: 'Retry' },
  cancel: { type: 'Cancel' },
};

/** The status after the commands, or the last one's refusal. */
function outcome(names) {
  let state = initial;
  let decision;
  for (const name of names.split(' ')) {
    decision = decide(state, COMMANDS[name]);
    for (const event of decision.events ?? []) state = evolve(state, event, { time: new Date(0) });
  }
  return decision.refused ?? state.status;
}

test.each([
  ['queue', 'pending'],
  ['queue succeed queue', 'delivered'],
  ['queue fail redirect timeout fail', 'pending'],
  ['queue fail redirect timeout fail fail', 'failed'],
  ['queue fail fail fail fail fail retry fail fail fail fail', 'pending'],
  ['queue retry', 'not_failed'],
  ['retry', 'not_found'],
  ['queue fail cancel', 'cancelled'],
  ['queue cancel retry', 'not_failed'],
  ['queue succeed cancel', 'delivered'],
  ['queue fail fail fail fail fail cancel', 'failed'],
  // The attempt was under way when the delivery was cancelled.
  ['queue cancel fail', 'cancelled'],
  ['queue cancel succeed', 'delivered'],
])('"%s" ends as %s', (commands, expected) => expect(outcome(commands)).toBe(expected));
