import type { ProjectPayload, WebhookPayload } from '@assay/api';
import type { Report } from '@assay/contracts';
import { reportOf } from '@assay/domain';

const keysIn = (value: unknown): string[] =>
  typeof value === 'object' && value !== null
    ? [...(Array.isArray(value) ? [] : Object.keys(value)), ...Object.values(value).flatMap(keysIn)]
    : [];

/** Compact JSON with sorted keys and only ASCII, so that a receiver that serialises it again gets the same bytes. */
export function serialize(payload: Partial<WebhookPayload> | ProjectPayload): string {
  const json = JSON.stringify(payload, keysIn(payload).sort());
  return json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A longer head is stored once, and not with each delivery. */
const MAX_OWN_HEAD = 1024;

/** The two long fields sort first, so they are the start of every body about one report. */
const headOf = ({ advisory_url, description }: Pick<Report, 'advisory_url' | 'description'>) =>
  serialize({ advisory_url, description }).slice(0, -1);

const NO_TEXT = { advisory_url: null, description: null };

/** What is left of the report is a whole one, which a release that knows no heads can send. */
export function splitHead(report: Report): { report: Report; head?: string } {
  const head = headOf(report);
  return head.length > MAX_OWN_HEAD ? { report: { ...report, ...NO_TEXT }, head } : { report };
}

const EMPTY_HEAD = headOf(NO_TEXT);

export const joinHead = ({ head, body }: { head: string | null; body: string }) =>
  head === null ? body : head + body.slice(EMPTY_HEAD.length);

/** npm allows no capital letter in a new name, so a receiver that acts on this can block no real package. */
export const TEST_PAYLOAD: WebhookPayload = {
  ...reportOf(
    {
      ecosystem: 'npm',
      package: 'Assay-Test-Delivery',
      versions: [],
      source: 'test',
      description: 'This is a test delivery. No package is compromised.',
    },
    true,
  ),
  version: '0.0.0',
};

/** For a subscription that takes only the events of projects. */
export const testProjectPayload = (event: ProjectPayload['event'], now: Date): ProjectPayload => ({
  event,
  project: 'Assay-Test-Delivery',
  findings: [],
  verdict: 'unknown',
  cause: 'test',
  commit: null,
  at: now.toISOString(),
});
