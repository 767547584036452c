import { expect, test } from 'vitest';
import { Progress } from './progress.ts';
import { watchedLoops } from './watched-loops.ts';

/** Steps are such as `failed 3`: what the loop did, and at which second. */
function after(steps, second, watch = { essential: true }) {
  const progress = new Progress();
  for (const [step, at] of steps.split(', ').map((text) => text.split(' '))) {
    if (step === 'began' || step === 'advanced') progress[step](at * 1000);
    else {
      progress.began(at * 1000);
      progress.ended(step, at * 1000);
    }
  }
  const loops = watchedLoops(10_000, () => second * 1000);
  loops.add('working', progress, watch);
  return loops.hung().length > 0 ? 'hung' : (loops.stalled()[0] ?? 'well');
}

test.each([
  ['done 0', 900, 'well', 'it rests between runs'],
  ['began 0', 9, 'well', 'a run may take a while'],
  ['began 0', 11, 'working: no progress for 11 s', 'a run that does not end'],
  ['began 0, advanced 8', 11, 'well', 'a long run that gets on'],
  ['failed 0, failed 5, failed 10', 12, 'working: no progress for 12 s', 'runs that all fail'],
  [
    'failed 0, idle 2, failed 4, idle 6, failed 8, idle 10',
    12,
    'working: no progress for 12 s',
    'no work is no success',
  ],
  ['failed 0, idle 6', 12, 'well', 'another replica has taken the work'],
  ['failed 0, failed 11, done 12', 13, 'well', 'it works again'],
  ['failed 0, failed 400', 401, 'working: no progress for 401 s', 'a restart does not cure a database that is away'],
  ['began 0', 301, 'hung', 'no healthy run is this long'],
])('%s: at %i s it is "%s", since %s', (steps, second, outcome) => expect(after(steps, second)).toBe(outcome));

test('a loop that is not essential fails no probe', () => expect(after('began 0', 900, {})).toBe('well'));
