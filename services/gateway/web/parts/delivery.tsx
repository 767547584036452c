import {
  CLEARED_EVENT,
  ECOSYSTEM_TITLES,
  EXPOSED_EVENT,
  RETRACTION_EVENT,
  type Attempt,
  type ProjectPayload,
  type WebhookDelivery,
} from '@assay/api';
import { capitalized, count } from '../lib/format.ts';
import { CAUSES, idOf, projectPage } from '../lib/projects.ts';
import { Link } from '../lib/router.tsx';
import { Badge, Moment, When, type Tone } from './basics.tsx';
import { Dialog } from './dialog.tsx';
import { Table } from './table.tsx';
import { VERDICTS } from './verdict.tsx';

const MAX_NAMED = 2;
const STATES = { [EXPOSED_EVENT]: 'exposed', [CLEARED_EVENT]: 'cleared' };
const TONES: Record<WebhookDelivery['status'], Tone> = {
  pending: 'warn',
  delivered: 'good',
  failed: 'bad',
  cancelled: 'plain',
};

const outcomeOf = ({ status_code, error }: Attempt) =>
  [status_code && `HTTP ${status_code}`, error].filter(Boolean).join(': ');

export function subjectOf({ payload }: WebhookDelivery): string {
  if (('project' in payload ? payload.cause : payload.source) === 'test') return 'Test delivery';
  if ('project' in payload) return `${payload.project} ${STATES[payload.event]}`;
  const retracted = payload.event === RETRACTION_EVENT ? ', retracted' : '';
  return `${payload.package} ${payload.version} on ${ECOSYSTEM_TITLES[payload.ecosystem]}${retracted}`;
}

/** Clearing some findings may leave others, so the verdict is told too. */
function changeOf({ event, findings, cause, verdict }: ProjectPayload): string {
  const named = findings.slice(0, MAX_NAMED).map((finding) => `${idOf(finding)} in ${finding.purl}`);
  const rest = findings.length > MAX_NAMED ? ` and ${count(findings.length - MAX_NAMED)} more` : '';
  const change = `${event === EXPOSED_EVENT ? 'Began' : 'Ceased'} to block ${CAUSES[cause]}`;
  return `${change}: ${named.join(', ')}${rest}. The project’s verdict: ${VERDICTS[verdict].label}.`;
}

export function Subject({ delivery }: { delivery: WebhookDelivery }) {
  const { payload } = delivery;
  if (!('project' in payload) || payload.cause === 'test') return <strong>{subjectOf(delivery)}</strong>;
  return (
    <div class="tight change">
      <strong>
        <Link to={projectPage(payload.project)}>{payload.project}</Link> {STATES[payload.event]}
      </strong>
      <small class="muted">{changeOf(payload)}</small>
    </div>
  );
}

export const Status = ({ delivery: { status, hold_reason } }: { delivery: WebhookDelivery }) => (
  <span aria-live="polite">
    <Badge tone={TONES[status]}>{hold_reason ? 'Held' : capitalized(status)}</Badge>
  </span>
);

export function LastAttempt({ delivery: { attempts, next_attempt_at, hold_reason } }: { delivery: WebhookDelivery }) {
  if (hold_reason) return <span class="muted">{hold_reason}</span>;
  const last = attempts.at(-1);
  if (!last) return <span class="muted">None yet</span>;
  return (
    <>
      {outcomeOf(last)}{' '}
      <small class="muted">
        attempt&nbsp;{attempts.length}
        {next_attempt_at && (
          <>
            , next <When time={next_attempt_at} />
          </>
        )}
      </small>
    </>
  );
}

export const DeliveryDialog = ({ delivery, onClose }: { delivery: WebhookDelivery; onClose: () => void }) => (
  <Dialog title={subjectOf(delivery)} onClose={onClose}>
    <p class="muted">
      <Status delivery={delivery} /> Delivery {delivery.id}
    </p>
    {delivery.hold_reason && <p>{delivery.hold_reason}</p>}
    <pre>{JSON.stringify(delivery.payload, null, 2)}</pre>
    {delivery.attempts.length > 0 && (
      <Table
        label="Attempts"
        rows={delivery.attempts}
        columns={[
          { title: 'Attempted', cell: ({ at }) => <Moment time={at} /> },
          { title: 'Outcome', cell: outcomeOf },
          { title: 'Took', kind: 'number', cell: ({ duration_ms }) => `${duration_ms} ms` },
        ]}
      />
    )}
  </Dialog>
);
