import type { EcosystemId } from '@assay/api';
import { EVERY_VERSION, type CompromiseEvent, type EventRange, type Span } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { canonicalName } from '../names/packages.ts';
import { spansOfEvents, type OsvEvent } from '../ranges/osv-events.ts';
import { contains, describeSpan, parseComparators, toInterval, toUsableInterval, versionsIn } from '../ranges/span.ts';

const DETAILS = [
  'malware_type',
  'description',
  'advisory_url',
  'compromised_at',
  'removed_at',
  'source_published_at',
  'observed_at',
  'provenance',
] as const;
export type Details = Partial<Pick<CompromiseEvent, (typeof DETAILS)[number]>>;

/** One event's part in a claim. A statement without details is a retraction. */
export interface Statement {
  versions: string[];
  spans: Span[];
  details?: Details & { ingested_at: string };
}

/** What one source says about one package. The last statement that covers a version decides it. */
export interface Claim {
  source: string;
  statements: Statement[];
}

export const claimKey = (event: Pick<CompromiseEvent, 'source' | 'ecosystem' | 'package' | 'osv_id'>) =>
  JSON.stringify([event.source, event.ecosystem, canonicalName(event.ecosystem, event.package), event.osv_id ?? null]);

function spansOfRange(range: EventRange, ecosystem: EcosystemId): Span[] {
  if (typeof range === 'string') return [parseComparators(range) ?? {}];
  return spansOfEvents('events' in range ? range.events : [range], ECOSYSTEMS[ecosystem].scheme);
}

/** The versions that an event is about. A bounded range beside "every version" wins; a list never narrows it. */
function scopeOf(event: CompromiseEvent): Pick<Statement, 'versions' | 'spans'> {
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

/** False for a range, a list or a word in the place of a version. It would match nothing, and so hide malware. */
export const isListable = (ecosystem: EcosystemId, version: string) =>
  version === EVERY_VERSION ||
  ECOSYSTEMS[ecosystem].scheme.parse(version) !== null ||
  !/^[<>=^~]|\.[x*]$|[\s,|]|^\D+$/.test(version.trim());

/** False for a range that cannot be compared, or that holds no version. */
export const isUsable = (ecosystem: EcosystemId, span: Span) =>
  toUsableInterval(span, ECOSYSTEMS[ecosystem].scheme) !== null;

export function unreadablePart(event: CompromiseEvent): string | undefined {
  const { versions, spans } = scopeOf(event);
  const version = versions.find((text) => !isListable(event.ecosystem, text));
  if (version !== undefined)
    return `"${version}" is not a version. List each one by itself, and put ranges in "ranges"`;
  const span = spans.find((range) => !isUsable(event.ecosystem, range));
  return span && `the range ${describeSpan(span)} is empty, or has a bound that is not a version`;
}

/** `v1.0` and `1.0.0` are one version on PyPI. A version outside the scheme stands for itself. */
export const identityOf = (ecosystem: EcosystemId, version: string) =>
  ECOSYSTEMS[ecosystem].scheme.parse(version) ?? version.trim();

function retract(statements: Statement[], event: CompromiseEvent): Statement[] {
  const scope = scopeOf(event);
  if (scope.versions.includes(EVERY_VERSION)) return [];
  const scheme = ECOSYSTEMS[event.ecosystem].scheme;
  const listed = new Set(scope.versions.map((version) => identityOf(event.ecosystem, version)));
  const ranges = new Set(scope.spans.map(describeSpan));
  const isRetracted = (version: string) =>
    listed.has(identityOf(event.ecosystem, version)) ||
    scope.spans.some((span) => contains(toInterval(span, scheme), scheme.parse(version)));

  const left = statements
    .map((statement) =>
      statement.details
        ? {
            ...statement,
            versions: statement.versions.filter((version) => !isRetracted(version)),
            spans: statement.spans.filter((span) => !ranges.has(describeSpan(span))),
          }
        : statement,
    )
    .filter(({ versions, spans }) => versions.length + spans.length > 0);
  // The retraction stays as a statement, because it may cut into a range or into "every version".
  return left.some(({ details }) => details) ? [...left, scope] : [];
}

function confirm(statements: Statement[], event: CompromiseEvent, at: string): Statement[] {
  const scope = scopeOf(event);
  const details: Details = Object.fromEntries(
    DETAILS.flatMap((name) => ((event[name] ?? null) === null ? [] : [[name, event[name]]])),
  );
  const sameScope = (other: Statement) =>
    JSON.stringify([other.versions, other.spans]) === JSON.stringify([scope.versions, scope.spans]);
  const repeated = statements.find((other) => other.details && sameScope(other))?.details;
  const ingested_at = repeated?.ingested_at ?? at;
  if (event.osv_id) return [{ ...scope, details: { ...details, ingested_at } }];
  return [
    ...statements.filter((other) => !sameScope(other)),
    { ...scope, details: { ...repeated, ...details, ingested_at } },
  ];
}

export function applyToClaim(claim: Claim | undefined, confirmed: boolean, event: CompromiseEvent, at: string): Claim {
  const statements = claim?.statements ?? [];
  return { source: event.source, statements: confirmed ? confirm(statements, event, at) : retract(statements, event) };
}

/** What a confirmation's webhooks name as `version`, each with an identity under which it is sent only once. */
export function notifiableVersions(event: CompromiseEvent): { version: string; identity: string }[] {
  const { versions, spans } = scopeOf(event);
  if (versions.includes(EVERY_VERSION)) return [{ version: EVERY_VERSION, identity: EVERY_VERSION }];
  const scheme = ECOSYSTEMS[event.ecosystem].scheme;
  const unlisted = spans.filter(
    (span) => !versions.some((version) => contains(toInterval(span, scheme), scheme.parse(version))),
  );
  const named = [
    ...versions.filter((version) => !ECOSYSTEMS[event.ecosystem].isPlaceholder?.(version)),
    ...unlisted.map(
      (span) => span.exact ?? (span.from !== undefined && span.from === span.through ? span.from : describeSpan(span)),
    ),
  ];
  const byIdentity = new Map(named.map((version) => [identityOf(event.ecosystem, version), version]));
  return [...byIdentity].map(([identity, version]) => ({ version, identity }));
}
