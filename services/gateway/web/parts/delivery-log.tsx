import type { DeliveryPage, WebhookDelivery } from '@assay/api';
import { useLayoutEffect, useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { useAction, useRefresh, useResource } from '../lib/hooks.ts';
import { paged } from '../lib/projects.ts';
import { Empty, Failure, Loaded, When } from './basics.tsx';
import { DeliveryDialog, LastAttempt, Status, Subject, subjectOf } from './delivery.tsx';
import { Table } from './table.tsx';

const PAGE_SIZE = 10;
const UNDER_WAY_REFRESH_MS = 1000;

/** `next_attempt_at` is no guide: during an attempt it is the end of the dispatcher's lease. */
const isUnderWay = ({ status, hold_reason }: WebhookDelivery) => status === 'pending' && !hold_reason;

export function DeliveryLog({ subscriptionId, held }: { subscriptionId: string; held: boolean }) {
  const path = `/webhooks/${subscriptionId}/deliveries`;
  const [cursors, setCursors] = useState<string[]>([]);
  const [opened, setOpened] = useState<WebhookDelivery>();
  const cursor = cursors.at(-1);
  const log = useResource(
    () => api<DeliveryPage>('GET', `${path}?any_tier=true&${paged(PAGE_SIZE, cursor)}`),
    [cursor, held],
  );
  useRefresh(log, !log.error && log.value?.deliveries.some(isUnderWay) ? UNDER_WAY_REFRESH_MS : undefined);
  // Newer deliveries may push the opened one off the page, and the dialog then keeps what was last known of it.
  useLayoutEffect(
    () => setOpened((shown) => log.value?.deliveries.find(({ id }) => id === shown?.id) ?? shown),
    [log.value],
  );

  const { run, error } = useAction();
  const [retriedId, setRetriedId] = useState<string>();
  // A lost reply, or a refusal because someone else was first, is no failure once the delivery has moved on.
  const stillFailed = log.value?.deliveries.some(({ id, status }) => id === retriedId && status === 'failed');
  function sendAgain({ id }: WebhookDelivery) {
    setRetriedId(id);
    run(() => api('POST', `${path}/${id}/retry`).finally(log.reload));
  }

  const actions = (delivery: WebhookDelivery) => (
    <>
      {delivery.status === 'failed' && !held && <button onClick={() => sendAgain(delivery)}>Send again</button>}
      <button aria-label={`Details of ${subjectOf(delivery)}`} onClick={() => setOpened(delivery)}>
        Details
      </button>
    </>
  );

  return (
    <Loaded from={log}>
      {({ deliveries, next_cursor }) => (
        <>
          {stillFailed && <Failure error={error} />}
          {deliveries.length === 0 ? (
            <Empty>Nothing has been sent to this endpoint yet.</Empty>
          ) : (
            <Table
              label="Delivery log"
              rows={deliveries}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Event', cell: (delivery) => <Subject delivery={delivery} /> },
                { title: 'Status', cell: (delivery) => <Status delivery={delivery} /> },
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
          {opened && <DeliveryDialog delivery={opened} onClose={() => setOpened(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
