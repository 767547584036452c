// The versions that a compromise event is about.
import { isBaseEcosystem, type EcosystemId } from '@assay/api';
import { EVERY_VERSION, type CompromiseEvent, type EventRange, type Span } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { spansOfEvents, type OsvEvent } from '../ranges/osv-events.ts';
import { contains, describeSpan, parseComparators, toInterval, toUsableInterval, versionsIn } from '../ranges/span.ts';

export interface Scope {
  versions: string[];
  spans: Span[];
}

function spansOfRange(range: EventRange, ecosystem: EcosystemId): Span[] {
  if (typeof range === 'string') return [parseComparators(range) ?? {}];
  return spansOfEvents('events' in range ? range.events : [range], ECOSYSTEMS[ecosystem].scheme);
}

/** The versions that an event is about. A bounded range beside "every version" wins; a list never narrows it. */
export function scopeOf(event: Pick<CompromiseEvent, 'ecosystem' | 'versions' | 'ranges'>): Scope {
  const ranges = event.ranges ?? [];
  // Objects with one bound each are OSV's events without their wrapper. Read apart, they would cover every version.
  const bare = ranges.filter(
    (range) => typeof range === 'object' && !('events' in range) && Object.keys(range).length === 1,
  ) as OsvEvent[];
  const joined = ranges.length > 1 && bare.length === ranges.length ? [{ events: bare }] : ranges;
  const all = joined.flatMap((range) => spansOfRange(range, event.ecosystem));
  const spans = all.filter((span) => versionsIn(span).length > 0);
  const listed = [...new Set(event.versions.map((version) => version.trim()))];
  const versions = listed.filter((version) => version !== EVERY_VERSION);
  const everything = spans.length === 0 && (all.length > 0 || versions.length < listed.length);
  return { versions: everything ? [EVERY_VERSION, ...versions] : versions, spans };
}

/** Composer installs a branch as it does a release. */
const BRANCH = /^dev-[\w./-]+$|^v?\d[\d.]*\.x-dev$/;

/** False for a range, a list, a commit or a word in the place of a version. It would match nothing, and so hide malware. */
export function isListable(ecosystem: EcosystemId, version: string): boolean {
  if (version === EVERY_VERSION || ECOSYSTEMS[ecosystem].scheme.parse(version) !== null) return true;
  // npm and PyPI still serve versions from before their rules.
  if (isBaseEcosystem(ecosystem)) return !/^[<>=^~]|\.[x*]$|\+$|[\s,|@"'()[\]{}]|^\D+$/.test(version.trim());
  return ecosystem === 'packagist' && BRANCH.test(version.trim());
}

/** False for a range that cannot be compared, or that holds no version. */
export const isUsable = (ecosystem: EcosystemId, span: Span) =>
  toUsableInterval(span, ECOSYSTEMS[ecosystem].scheme) !== null;

/** `v1.0` and `1.0.0` are one version on PyPI. A version outside the scheme stands for itself. */
export const identityOf = (ecosystem: EcosystemId, version: string) =>
  ECOSYSTEMS[ecosystem].scheme.parse(version) ?? version.trim();

/** What webhooks name as `version`, each with an identity under which it is sent only once. */
export function notifiableVersions(
  ecosystem: EcosystemId,
  { versions, spans }: Scope,
): { version: string; identity: string }[] {
  if (versions.includes(EVERY_VERSION)) return [{ version: EVERY_VERSION, identity: EVERY_VERSION }];
  const scheme = ECOSYSTEMS[ecosystem].scheme;
  const keys = spans.length > 0 ? versions.map((version) => scheme.parse(version)) : [];
  const unlisted = spans.filter((span) => {
    const interval = toInterval(span, scheme);
    return !keys.some((key) => contains(interval, key));
  });
  const named = [
    ...versions.filter((version) => !ECOSYSTEMS[ecosystem].isPlaceholder?.(version)),
    ...unlisted.map(
      (span) => span.exact ?? (span.from !== undefined && span.from === span.through ? span.from : describeSpan(span)),
    ),
  ];
  const byIdentity = new Map(named.map((version) => [identityOf(ecosystem, version), version]));
  return [...byIdentity].map(([identity, version]) => ({ version, identity }));
}
