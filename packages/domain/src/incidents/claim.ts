import type { EcosystemId } from '@assay/api';
import { EVERY_VERSION, type CompromiseEvent } from '@assay/contracts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { canonicalName } from '../names/packages.ts';
import { contains, describeSpan, toInterval } from '../ranges/span.ts';
import { identityOf, scopeOf, type Scope } from './scope.ts';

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
export interface Statement extends Scope {
  details?: Details & { ingested_at: string };
  /** A pipeline confirmed it, and not a feed. Each of the two replaces only its own confirmations. */
  pipeline?: true;
}

/** What one source says about one package. The last statement that covers a version decides it. */
export interface Claim {
  source: string;
  /** Its `osv_id`. That is a part of its key, so it is not stored again, and is set when the claim is read. */
  record?: string;
  statements: Statement[];
  /** What a pipeline confirmed and then replaced. Nobody has said that these versions are clean. */
  replaced?: Statement[];
}

export const claimKey = (event: Pick<CompromiseEvent, 'source' | 'ecosystem' | 'package' | 'osv_id'>) =>
  JSON.stringify([event.source, event.ecosystem, canonicalName(event.ecosystem, event.package), event.osv_id ?? null]);

/** A claim can have thousands of statements, so the first versions are compared before the rest. */
const sameScope = (a: Scope, b: Scope) =>
  a.versions[0] === b.versions[0] && JSON.stringify([a.versions, a.spans]) === JSON.stringify([b.versions, b.spans]);

/** A retraction that no confirmation precedes has nothing to cut into. */
function fromFirstConfirmation(statements: Statement[]): Statement[] {
  const first = statements.findIndex(({ details }) => details);
  return first < 0 ? [] : statements.slice(first);
}

/** The retractions, and the confirmations of pipelines or of feeds. */
const madeBy = (pipeline: true | undefined, statements: Statement[]) =>
  fromFirstConfirmation(statements.filter((other) => !other.details || other.pipeline === pipeline));

function retract(statements: Statement[], scope: Scope, ecosystem: EcosystemId): Statement[] {
  if (scope.versions.includes(EVERY_VERSION)) return [];
  const { scheme } = ECOSYSTEMS[ecosystem];
  const listed = new Set(scope.versions.map((version) => identityOf(ecosystem, version)));
  const ranges = new Set(scope.spans.map(describeSpan));
  const intervals = scope.spans.map((span) => toInterval(span, scheme));
  const isRetracted = (version: string) =>
    listed.has(identityOf(ecosystem, version)) ||
    intervals.some((interval) => contains(interval, scheme.parse(version)));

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
  return fromFirstConfirmation([...left, scope]);
}

function afterRetraction({ source, statements, replaced }: Claim, event: CompromiseEvent): Claim {
  if (event.feed_record) return { source, statements: madeBy(true, statements), replaced };
  const scope = scopeOf(event);
  return {
    source,
    statements: retract(statements, scope, event.ecosystem),
    replaced: replaced && retract(replaced, scope, event.ecosystem),
  };
}

function afterConfirmation({ source, statements, replaced }: Claim, event: CompromiseEvent, at: string): Claim {
  const scope = scopeOf(event);
  const pipeline = event.feed_record ? undefined : true;
  const details: Details = Object.fromEntries(
    DETAILS.flatMap((name) => ((event[name] ?? null) === null ? [] : [[name, event[name]]])),
  );
  const same = statements.filter((other) => sameScope(other, scope) && (!other.details || other.pipeline === pipeline));
  const restated = same.find((other) => other.details)?.details;
  const ingested_at = restated?.ingested_at ?? at;
  const others = same.length > 0 ? statements.filter((other) => !same.includes(other)) : statements;
  if (!event.osv_id || event.additive) {
    const added = { ...scope, pipeline, details: { ...restated, ...details, ingested_at } } as const;
    return { source, statements: others.concat(added), replaced };
  }

  const replacement = { ...scope, pipeline, details: { ...details, ingested_at } } as const;
  const kept = madeBy(pipeline ? undefined : true, others);
  const gone = pipeline ? madeBy(true, others).map(withoutText) : [];
  const earlier = replaced?.filter((old) => !gone.some((other) => other.details && sameScope(old, other))) ?? [];
  return { source, statements: [...kept, replacement], replaced: gone.length > 0 ? [...earlier, ...gone] : replaced };
}

const withoutText = ({ versions, spans, details }: Statement): Statement => ({
  versions,
  spans,
  details: details && { ingested_at: details.ingested_at },
});

export function applyToClaim(claim: Claim | undefined, confirmed: boolean, event: CompromiseEvent, at: string): Claim {
  const before = claim ?? { source: event.source, statements: [] };
  return confirmed ? afterConfirmation(before, event, at) : afterRetraction(before, event);
}

export const isEmptyClaim = ({ statements, replaced = [] }: Claim) => statements.length + replaced.length === 0;
