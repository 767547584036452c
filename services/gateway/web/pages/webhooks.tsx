import {
  ALL_ECOSYSTEMS,
  BASE_ECOSYSTEMS,
  ECOSYSTEM_TITLES,
  isBaseEcosystem,
  RETRACTION_EVENT,
  WEBHOOK_EVENT,
  type Subscription,
} from '@assay/api';
import type { SignedIn } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { api, ApiError } from '../lib/api.ts';
import { date, TIER_NAMES } from '../lib/format.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useAction, useResource } from '../lib/hooks.ts';
import { Empty, Failure, Loaded, PageTitle } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { DeliveryLog } from '../parts/delivery-log.tsx';
import { Dialog } from '../parts/dialog.tsx';

const randomSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, '0')).join('');

function registriesOf({ ecosystems }: Subscription): string {
  const titles = (ecosystems ?? BASE_ECOSYSTEMS).map((id) => id !== ALL_ECOSYSTEMS && ECOSYSTEM_TITLES[id]);
  return titles.every(Boolean) ? titles.join(', ') : 'every registry';
}

const Registries = () => (
  <fieldset>
    <legend>Registries</legend>
    <div class="choices short">
      {Object.entries(ECOSYSTEM_TITLES).map(([id, title]) => (
        <label>
          <input type="checkbox" name={id} defaultChecked={isBaseEcosystem(id)} />
          <span>{title}</span>
        </label>
      ))}
    </div>
  </fieldset>
);

function NewEndpoint({ onAdded }: { onAdded: () => void }) {
  const { run, busy, error } = useAction();
  const [generated, setGenerated] = useState<string>();
  const add = onSubmit((field, form) =>
    run(async () => {
      const secret = field('secret') || randomSecret();
      const events = field('retractions') ? [WEBHOOK_EVENT, RETRACTION_EVENT] : [WEBHOOK_EVENT];
      const ticked = Object.keys(ECOSYSTEM_TITLES).filter((id) => field(id));
      const ecosystems = ticked.join() === BASE_ECOSYSTEMS.join() ? undefined : ticked;
      await api('POST', '/webhooks', { url: field('url'), secret, events, ecosystems });
      setGenerated(field('secret') ? undefined : secret);
      form.reset();
      onAdded();
    }),
  );
  return (
    <>
      <section class="card" aria-label="New endpoint">
        <form class="stack" onSubmit={add}>
          <div class="fields">
            <label class="grow">
              Endpoint URL
              <input name="url" type="url" placeholder="https://example.com/hooks/assay" required {...VERBATIM} />
            </label>
            <label class="grow">
              Signing secret (optional)
              <input
                name="secret"
                placeholder="Made for you if left empty"
                minLength={16}
                maxLength={64}
                {...VERBATIM}
              />
            </label>
            <label>
              Send
              <select name="retractions">
                <option value="">Compromises</option>
                <option value="too">Compromises and retractions</option>
              </select>
            </label>
          </div>
          <Registries />
          <div class="fields">
            <button class="primary" aria-busy={busy}>
              Add endpoint
            </button>
          </div>
        </form>
        <Failure error={error} />
      </section>
      {generated && (
        <ShownOnce key={generated} title="The endpoint’s signing secret" onDone={() => setGenerated(undefined)}>
          <Copyable label="Generated secret" text={generated} />
          <p class="muted">
            Each delivery’s <code>X-Service-Signature</code> is the HMAC-SHA256 of its body under this secret.
          </p>
        </ShownOnce>
      )}
    </>
  );
}

function Endpoint({ subscription, onRemoved }: { subscription: Subscription; onRemoved: () => void }) {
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
            Added {date(created_at)} for {registriesOf(subscription)}
            {events.includes(RETRACTION_EVENT) && ', takes retractions'}
          </small>
        </div>
        <div class="buttons">
          <button aria-busy={busy} onClick={sendTest}>
            Send a test
          </button>
          <button onClick={() => setRemoving(true)}>Remove</button>
        </div>
      </div>
      <Failure error={error} />
      <DeliveryLog key={tests} subscriptionId={id} />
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
          <p>{url} gets no more deliveries, and those still pending are cancelled.</p>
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
  const subscriptions = useResource(() => api<Subscription[]>('GET', '/webhooks'));
  const { error, reload } = subscriptions;
  const outsideTier = error instanceof ApiError && error.status === 403 && account.tier !== 'platform_starter';
  return (
    <>
      <PageTitle title="Webhooks">Get a signed request the moment a package is confirmed to be compromised.</PageTitle>
      {outsideTier ? (
        <NotInTier account={account} />
      ) : (
        <Loaded from={subscriptions}>
          {(all) => (
            <>
              <NewEndpoint onAdded={reload} />
              {all.length === 0 && <Empty>No endpoints yet. Add up to five public HTTPS addresses.</Empty>}
              {all.map((subscription) => (
                <Endpoint key={subscription.id} subscription={subscription} onRemoved={reload} />
              ))}
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
