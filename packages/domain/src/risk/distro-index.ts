import { TITLES, type DistroId } from '@assay/api';
import { isModular, isSameLine } from '../distros/modules.ts';
import { DISTROS } from '../distros/table.ts';
import { toUsableInterval } from '../ranges/span.ts';
import type { Scheme } from '../versions/scheme.ts';
import { buildTimeline, type Timeline } from './timeline.ts';
import { constraintsOf, parseConstraints, parseUnversioned, type VersionIndex } from './version-index.ts';
import { groupVulnerabilities, type AffectedEntry, type Signals } from './vulnerability.ts';

const MAX_LINES = 16;

const NO_EPOCH =
  'The version has no epoch, so it is older than every fix that has one. If the package has an epoch, give it.';

function ignoringEpochs(scheme: Scheme): Scheme {
  const bare = (read: Scheme['parse']) => (text: string) => read(text.trim().replace(/^\d+:/, ''));
  return { parse: bare(scheme.parse), bound: bare(scheme.bound), ceiling: bare(scheme.ceiling) };
}

/** The advisories of one package in one release. A range with no end is taken at its word: the flaw is not fixed. */
export function buildDistroIndex(distro: DistroId, entries: AffectedEntry[], signals: Signals): VersionIndex {
  const { scheme: exact, example } = DISTROS[distro];
  const known = groupVulnerabilities(entries, signals);
  const fixes = entries.flatMap(({ spans }) => spans.flatMap(({ fixed }) => fixed ?? []));
  const hasEpochs = fixes.some((fix) => /^0*[1-9]\d*:/.test(fix));
  const timelines = new Map<string, Timeline>();

  function timelineOf(modular: boolean, stream: string | undefined, scheme: Scheme): Timeline {
    const vulnerabilities = known.map((vulnerability) => {
      const all = constraintsOf(vulnerability).filter(({ span }) => isSameLine(span, modular, stream));
      const parsed = parseConstraints(all, (span) => toUsableInterval(span, scheme));
      const unversioned = all.filter(({ span }) => span.unversioned);
      const constraints = parsed.length > 0 ? parsed : parseUnversioned(unversioned, vulnerability, false);
      return { vulnerability, constraints, isWhole: constraints.length === all.length };
    });
    const unconfirmed = vulnerabilities.filter(({ isWhole }) => !isWhole).map(({ vulnerability }) => vulnerability);
    return buildTimeline({ scheme, vulnerabilities, unconfirmed });
  }

  return {
    locate(version, { epochUnknown = false, stream } = {}) {
      const scheme = epochUnknown ? ignoringEpochs(exact) : exact;
      const key = scheme.parse(version);
      if (key === null)
        return {
          timeline: null,
          note: `Give the exact version of the ${TITLES[distro]} package, such as ${example.version}.`,
        };
      const line = `${isModular(version)} ${epochUnknown} ${stream}`;
      const timeline = timelines.get(line) ?? timelineOf(isModular(version), stream, scheme);
      // The stream is the caller's text, so their number is unbounded.
      if (timelines.size > MAX_LINES) timelines.clear();
      timelines.set(line, timeline);
      const lacksEpoch = hasEpochs && !epochUnknown && !version.includes(':');
      return { timeline, segment: timeline.segmentOf(key), note: lacksEpoch ? NO_EPOCH : undefined };
    },
  };
}
