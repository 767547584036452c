import {
  CLEARED_EVENT,
  ECOSYSTEM_TITLES,
  EXPOSED_EVENT,
  RETRACTION_EVENT,
  type Attempt,
  type DeliveryPage,
  type ProjectPayload,
  type WebhookDelivery,
} from '@assay/api';
import { useEffect, useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { capitalized, count } from '../lib/format.ts';
import { useAction, useResource } from '../lib/hooks.ts';
import { CAUSES, idOf, projectPage } from '../lib/projects.ts';
import { Link } from '../lib/router.tsx';
import { Badge, Empty, Failure, Loaded, When, type Tone } from './basics.tsx';
import { Dialog } from './dialog.tsx';
import { Table } from './table.tsx';
import { VERDICTS } from './verdict.tsx';

const PAGE_SIZE = 10;
const MAX_NAMED = 2;
const POLL_MS = { busy: 1000, quiet: 10_000 };
const STATES = { [EXPOSED_EVENT]: 'exposed', [CLEARED_EVENT]: 'cleared' };
const TONES: Record<WebhookDelivery['status'], Tone> = {
  pending: 'warn',
  delivered: 'good',
  failed: 'bad',
  cancelled: 'plain',
};

const isDueSoon = ({ status, attempts, next_attempt_at }: WebhookDelivery) =>
  status === 'pending' &&
  (attempts.length === 0 || !next_attempt_at || Date.parse(next_attempt_at) < Date.now() + POLL_MS.quiet);
const outcomeOf = ({ status_code, error }: Attempt) => (status_code ? `HTTP ${status_code}` : error);

function subjectOf({ payload }: WebhookDelivery): string {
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

function Subject({ delivery }: { delivery: WebhookDelivery }) {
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

function LastAttempt({ delivery: { attempts, next_attempt_at } }: { delivery: WebhookDelivery }) {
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

const Delivery = ({ delivery, onClose }: { delivery: WebhookDelivery; onClose: () => void }) => (
  <Dialog title={subjectOf(delivery)} onClose={onClose}>
    <p class="muted">Delivery {delivery.id}</p>
    <pre>{JSON.stringify(delivery.payload, null, 2)}</pre>
    <Table
      label="Attempts"
      rows={delivery.attempts}
      columns={[
        { title: 'Attempted', cell: ({ at }) => new Date(at).toLocaleString('en') },
        { title: 'Outcome', cell: outcomeOf },
        { title: 'Took', kind: 'number', cell: ({ duration_ms }) => `${duration_ms} ms` },
      ]}
    />
  </Dialog>
);

export function DeliveryLog({ subscriptionId }: { subscriptionId: string }) {
  const path = `/webhooks/${subscriptionId}/deliveries`;
  const [cursors, setCursors] = useState<string[]>([]);
  const [opened, setOpened] = useState<WebhookDelivery>();
  const cursor = cursors.at(-1);
  const log = useResource(
    () => api<DeliveryPage>('GET', `${path}?limit=${PAGE_SIZE}${cursor ? `&cursor=${cursor}` : ''}`),
    [cursor],
  );
  const { run, error } = useAction();

  useEffect(() => {
    const busy = !log.error && log.value?.deliveries.some(isDueSoon);
    const timer = setTimeout(log.reload, busy ? POLL_MS.busy : POLL_MS.quiet);
    return () => clearTimeout(timer);
  }, [log.value, log.error]);

  const actions = (delivery: WebhookDelivery) => (
    <>
      {delivery.status === 'failed' && (
        <button onClick={() => run(() => api('POST', `${path}/${delivery.id}/retry`).then(log.reload))}>
          Send again
        </button>
      )}
      <button aria-label={`Details of ${subjectOf(delivery)}`} onClick={() => setOpened(delivery)}>
        Details
      </button>
    </>
  );

  return (
    <Loaded from={log}>
      {({ deliveries, next_cursor }) => (
        <>
          <Failure error={error} />
          {deliveries.length === 0 ? (
            <Empty>Nothing has been sent to this endpoint yet.</Empty>
          ) : (
            <Table
              label="Delivery log"
              rows={deliveries}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Event', cell: (delivery) => <Subject delivery={delivery} /> },
                {
                  title: 'Status',
                  cell: ({ status }) => (
                    <span aria-live="polite">
                      <Badge tone={TONES[status]}>{capitalized(status)}</Badge>
                    </span>
                  ),
                },
                { title: 'Last attempt', cell: (delivery) => <LastAttempt delivery={delivery} /> },
                { title: 'Queued', cell: ({ created_at }) => <When time={created_at} /> },
                { title: 'Actions', kind: 'actions', cell: actions },
              ]}
            />
          )}
          {(cursor ?? next_cursor) && (
            <div class="buttons">
              <button disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
                Newer
              </button>
              <button
                disabled={!next_cursor}
                onClick={() => next_cursor && next_cursor !== cursor && setCursors([...cursors, next_cursor])}
              >
                Older
              </button>
            </div>
          )}
          {opened && <Delivery delivery={opened} onClose={() => setOpened(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
