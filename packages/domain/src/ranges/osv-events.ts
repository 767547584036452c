import type { Span } from '@assay/contracts';
import { compareKeys, LOWEST, type Key } from '../versions/key.ts';
import type { Scheme } from '../versions/scheme.ts';

export interface OsvEvent {
  introduced?: string;
  fixed?: string;
  last_affected?: string;
  limit?: string;
}

type Step = { kind: (typeof KINDS)[number]; version: string };

/** At one version: a fix closes the older interval, a new one may open, and a last affected version closes that. */
const KINDS = ['fixed', 'introduced', 'last_affected'] as const;

const CPE_UPDATE = /(?<=\d)-(?!final|stable|release)[a-z]\w*$/i;

function inOrder(steps: Step[], scheme: Scheme): Step[] {
  const keyed = steps.flatMap((step) => {
    const key = step.kind === 'introduced' && step.version === '0' ? LOWEST : scheme.bound(step.version);
    return key === null ? [] : [{ ...step, key }];
  });
  if (keyed.length < steps.length) return steps;
  return keyed.sort((a, b) => compareKeys(a.key, b.key) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

const alternates = (steps: Step[]) => steps.every(({ kind }, at) => (kind === 'introduced') === (at % 2 === 0));

/** Turns an OSV range's events into spans. */
export function spansOfEvents(events: OsvEvent[], scheme: Scheme): Span[] {
  const spans = unlimitedSpans(events, scheme);
  const limit = highestLimit(events, scheme);
  if (!limit) return spans;
  const limited = spans.flatMap((span) => below(limit, span, scheme));
  // A limit that leaves nothing contradicts its own range, and must not clear the versions that the range names.
  return limited.length > 0 ? limited : spans;
}

type Limit = { version: string; key: Key };

/** A range holds only versions below one of its limits. One with a `*`, or that cannot be compared, excludes none. */
function highestLimit(events: OsvEvent[], scheme: Scheme): Limit | undefined {
  let highest: Limit | undefined;
  for (const { limit: version } of events) {
    if (version === undefined) continue;
    const key = version.includes('*') ? null : scheme.bound(version);
    if (key === null) return undefined;
    if (!highest || key > highest.key) highest = { version, key };
  }
  return highest;
}

function below(limit: Limit, span: Span, scheme: Scheme): Span[] {
  const reaches = (version: string) => (scheme.bound(version) ?? LOWEST) >= limit.key;
  const start = span.exact ?? span.from;
  if (start !== undefined && reaches(start)) return [];
  const { fixed, through, ...open } = span;
  const end = span.exact ?? fixed ?? through;
  return span.unversioned || (end !== undefined && !reaches(end)) ? [span] : [{ ...open, fixed: limit.version }];
}

/** Events that come as tidy pairs stay paired; any others are sorted first. */
function unlimitedSpans(events: OsvEvent[], scheme: Scheme): Span[] {
  const steps = events.flatMap((event) =>
    (['introduced', 'fixed', 'last_affected'] as const).flatMap((kind) => {
      const version = event[kind];
      return version === undefined ? [] : [{ kind, version }];
    }),
  );
  // `2.9.0-NA` is no PyPI version. It is what a converter makes of an exactly listed CPE and its update field, and the
  // start of such a range is filler. The listed versions are affected, and nothing is known about the others.
  const listed = steps.filter(({ version }) => version !== '0');
  const isConverted = (version: string) => CPE_UPDATE.test(version) && scheme.parse(version) === null;
  if (listed.some(({ version }) => isConverted(version)) && listed.every(({ kind }) => kind === 'last_affected')) {
    const exact = listed.map(({ version }) => ({
      exact: isConverted(version) ? version.replace(CPE_UPDATE, '') : version,
    }));
    return [...exact, { unversioned: '*' }];
  }
  const paired = alternates(steps) ? pairUp(steps) : null;
  if (paired?.every((span) => isForward(span, scheme)) && (steps.length <= 2 || steps.length % 2 === 0)) return paired;
  const sorted = pairUp(inOrder(steps, scheme));
  // Sorting an inverted pair would drop its fix, and leave a range with no end that the record never had.
  const last = sorted.at(-1);
  const losesEnd = steps.length % 2 === 0 && (last?.fixed ?? last?.through ?? last?.exact) === undefined;
  return paired && losesEnd ? paired : sorted;
}

function isForward({ from, fixed, through }: Span, scheme: Scheme): boolean {
  const upper = fixed ?? through;
  return from === undefined || upper === undefined || (scheme.bound(from) ?? '') <= (scheme.bound(upper) ?? '\uffff');
}

function pairUp(steps: Step[]): Span[] {
  const spans: Span[] = [];
  let open: Span | null = steps.some(({ kind }) => kind === 'introduced') ? null : {};
  for (const { kind, version } of steps) {
    const previous = spans.at(-1);
    if (kind === 'introduced') open ??= version === '0' ? {} : { from: version };
    else if (open) {
      spans.push({ ...open, [kind === 'fixed' ? 'fixed' : 'through']: version });
      open = null;
    } else if (kind === 'last_affected' && (previous?.through ?? previous?.exact) !== undefined) {
      // A further "last affected" without its own start still says that this version is affected.
      spans.push({ exact: version });
    }
  }
  return open && steps.length > 0 ? [...spans, open] : spans;
}
