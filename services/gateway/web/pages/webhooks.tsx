import { ALL_ECOSYSTEMS, BASE_ECOSYSTEMS, ECOSYSTEM_TITLES, type Subscription } from '@assay/api';
import type { SignedIn } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { date, TIER_NAMES } from '../lib/format.ts';
import { useAction } from '../lib/hooks.ts';
import { useOwners, type Unsaved } from '../lib/unsaved.ts';
import { Badge, Empty, Failure, Loaded, Notice, PageTitle } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { DeliveryLog } from '../parts/delivery-log.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { EndpointForm, usesRegistries } from '../parts/endpoint-form.tsx';

const readEndpoints = () => api<Subscription[]>('GET', '/webhooks?any_tier=true');
const idsOf = (subscriptions: Subscription[]) => subscriptions.map(({ id }) => id);
/** Two endpoints can have one URL. */
const shortId = (id: string) => id.slice(0, 8);

function registriesOf({ ecosystems }: Subscription): string {
  const titles = (ecosystems ?? BASE_ECOSYSTEMS).map((id) => id !== ALL_ECOSYSTEMS && ECOSYSTEM_TITLES[id]);
  return titles.every(Boolean) ? titles.join(', ') : 'every registry';
}

const NewSecret = ({ unsaved: { id, name, secret }, onDone }: { unsaved: Unsaved; onDone: () => void }) => (
  <ShownOnce title={`The signing secret of ${name}`} onDone={onDone}>
    <Copyable label="Generated secret" text={secret} />
    <p class="muted">
      It belongs to endpoint <code>{shortId(id)}</code>. Give it as it is to a library of Standard Webhooks, or check{' '}
      <code>X-Service-Signature</code>, the HMAC-SHA256 of the body under this whole text.
    </p>
  </ShownOnce>
);

function Endpoint({
  subscription,
  held,
  onRemoved,
}: {
  subscription: Subscription;
  held: boolean;
  onRemoved: () => void;
}) {
  const { id, url, events, created_at } = subscription;
  const [tests, setTests] = useState(0);
  const [removing, setRemoving] = useState(false);
  const { run, busy, error } = useAction();
  const sendTest = () => run(() => api('POST', `/webhooks/${id}/test`).then(() => setTests(tests + 1)));
  return (
    <section class="card" aria-label={url}>
      <div class="spread">
        <div>
          <h2>{url}</h2>
          <small class="muted">
            <code>{shortId(id)}</code>, added {date(created_at)}
            {usesRegistries(events) && ` for ${registriesOf(subscription)}`}
          </small>
        </div>
        <div class="buttons">
          {!held && (
            <button aria-busy={busy} onClick={sendTest}>
              Send a test
            </button>
          )}
          <button onClick={() => setRemoving(true)}>Remove</button>
        </div>
      </div>
      <p class="tags" role="group" aria-label="Subscribed events">
        {events.map((event) => (
          <Badge tone="plain">{event}</Badge>
        ))}
      </p>
      <Failure error={error} />
      <DeliveryLog key={tests} subscriptionId={id} held={held} />
      {removing && (
        <Dialog
          title="Remove this endpoint?"
          action={{
            label: 'Remove endpoint',
            dangerous: true,
            run: () => api('DELETE', `/webhooks/${id}`).then(onRemoved),
          }}
          onClose={() => setRemoving(false)}
        >
          <p>
            {url} gets no more deliveries, and those still {held ? 'held' : 'pending'} are cancelled.
          </p>
        </Dialog>
      )}
    </section>
  );
}

const NotInTier = ({ account }: Pick<SignedIn, 'account'>) => (
  <section class="card">
    <h2>Webhooks come with the Platform Starter tier</h2>
    <p>This account is on {TIER_NAMES[account.tier]}. Whoever runs Assay can change that:</p>
    <Copyable label="Command to ask for" text={`assay account set-tier ${account.account_id} platform_starter`} />
  </section>
);

export function WebhooksPage({ account }: Pick<SignedIn, 'account'>) {
  const { owners: endpoints, secrets, forget, ...adding } = useOwners('endpoint', readEndpoints, idsOf);
  const held = account.lacks_webhooks;
  function removed(id: string) {
    forget(id);
    endpoints.reload();
  }
  return (
    <>
      <PageTitle title="Webhooks">
        Get a signed request the moment a package is confirmed to be compromised, or a finding blocks one of your
        projects.
      </PageTitle>
      {held ? (
        <NotInTier account={account} />
      ) : (
        <EndpointForm accountId={account.account_id} onAdded={endpoints.reload} {...adding} />
      )}
      {secrets.map((unsaved) => (
        <NewSecret key={unsaved.id} unsaved={unsaved} onDone={() => forget(unsaved.id)} />
      ))}
      <Loaded from={endpoints}>
        {(all) => (
          <>
            {all.length === 0 && !held && <Empty>No endpoints yet. Add up to five public HTTPS addresses.</Empty>}
            {all.length > 0 && held && (
              <Notice tone="warn">
                <strong>Nothing is sent to these endpoints.</strong> Their deliveries are held, and go out when the
                account has webhooks again. Removing an endpoint cancels them.
              </Notice>
            )}
            {all.map((subscription) => (
              <Endpoint
                key={subscription.id}
                subscription={subscription}
                held={held}
                onRemoved={() => removed(subscription.id)}
              />
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
