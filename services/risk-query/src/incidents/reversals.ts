// Tells the dispatcher when a version loses its last claim, and when it is claimed again.
import {
  COMPROMISE_CONFIRMED,
  envelope,
  INCIDENT_REVERSED,
  STARTER_FEED,
  type IncidentReversed,
} from '@assay/contracts';
import { applyToClaim, clearedVersions, packageSubject, reinstatedVersions, reportOf, type Claim } from '@assay/domain';
import { announce, type Addressed, type Migration, type Sql } from '@assay/event-store';
import type { RecordEvent } from './decider.ts';

export const CLEARED_VERSIONS: Migration = {
  name: 'cleared versions',
  sql: `
    -- The versions whose retraction has been announced. It is no projection, because a replay announces nothing.
    CREATE TABLE cleared (subject text COLLATE "C" PRIMARY KEY, versions json NOT NULL)`,
};

interface PackageState {
  /** By their streams. */
  claims: Map<string, Claim>;
  cleared: string[];
}

const subjectOf = ({ command: { event } }: Addressed<RecordEvent>) => packageSubject(event.ecosystem, event.package);

/** The state, before the commands, of each package for which they can reverse something. */
export async function readReversible(sql: Sql, commands: Addressed<RecordEvent>[]): Promise<Map<string, PackageState>> {
  const retracted = commands.filter(({ command }) => command.event.type !== COMPROMISE_CONFIRMED).map(subjectOf);
  const stored = await sql.query<{ subject: string; versions: string[] }>(
    'SELECT subject, versions FROM cleared WHERE subject = ANY($1)',
    [commands.map(subjectOf)],
  );
  const states = new Map<string, PackageState>();
  for (const { subject, versions } of [...retracted.map((subject) => ({ subject, versions: [] })), ...stored])
    states.set(subject, { claims: new Map(), cleared: versions });
  if (states.size === 0) return states;

  const claims = await sql.query<{ key: string; subject: string; claim: string }>(
    'SELECT key, subject, claim FROM claims WHERE subject = ANY($1) AND claim IS NOT NULL',
    [[...states.keys()]],
  );
  for (const { key, subject, claim } of claims) states.get(subject)?.claims.set(key, JSON.parse(claim) as Claim);
  return states;
}

/** Applies a recorded event to its package's state, and returns the versions that it reversed. */
function reverse(state: PackageState, { stream, command: { event } }: Addressed<RecordEvent>): string[] {
  const confirmed = event.type === COMPROMISE_CONFIRMED;
  const before = [...state.claims.values()];
  state.claims.set(stream, applyToClaim(state.claims.get(stream), confirmed, event, ''));
  if (confirmed) {
    const reinstated = new Set(reinstatedVersions(event, state.cleared));
    state.cleared = state.cleared.filter((version) => !reinstated.has(version));
    return [...reinstated];
  }
  // The starter set gives way to the real feeds, and its malware is still malware.
  if (event.backfill || event.feed_record?.feed === STARTER_FEED) return [];
  const cleared = clearedVersions(event, before, [...state.claims.values()]);
  state.cleared = [...new Set([...state.cleared, ...cleared])];
  return cleared;
}

/** `states` are from before the events were recorded. Returns whether there is something to relay. */
export async function announceReversals(
  sql: Sql,
  states: Map<string, PackageState>,
  recorded: Addressed<RecordEvent>[],
): Promise<boolean> {
  if (states.size === 0) return false;
  const reversals = recorded.flatMap((addressed): IncidentReversed[] => {
    const { event, brokerId: cause } = addressed.command;
    const state = states.get(subjectOf(addressed));
    const versions = state ? reverse(state, addressed) : [];
    if (versions.length === 0 || event.backfill) return [];
    const report = reportOf(event, event.type === COMPROMISE_CONFIRMED);
    return [{ ...envelope(INCIDENT_REVERSED), report, versions, cause, reported_us: event.reported_us }];
  });
  await sql.query(
    `WITH given AS (SELECT * FROM unnest($1::text[], $2::text[]) AS g (subject, versions)),
          gone AS (DELETE FROM cleared WHERE subject IN (SELECT subject FROM given WHERE versions = '[]'))
     INSERT INTO cleared SELECT subject, versions::json FROM given WHERE versions <> '[]'
     ON CONFLICT (subject) DO UPDATE SET versions = excluded.versions`,
    [[...states.keys()], [...states.values()].map(({ cleared }) => JSON.stringify(cleared))],
  );
  await announce(
    sql,
    reversals.map((payload) => ({ subject: INCIDENT_REVERSED, payload })),
  );
  return reversals.length > 0;
}
