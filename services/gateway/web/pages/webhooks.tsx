import {
  ALL_ECOSYSTEMS,
  BASE_ECOSYSTEMS,
  CLEARED_EVENT,
  ECOSYSTEM_TITLES,
  EXPOSED_EVENT,
  isBaseEcosystem,
  isProjectEvent,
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
import { Badge, Empty, Failure, Loaded, PageTitle } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { DeliveryLog } from '../parts/delivery-log.tsx';
import { Dialog } from '../parts/dialog.tsx';

const EVENTS: Record<Subscription['events'][number], string> = {
  [WEBHOOK_EVENT]: 'A package is confirmed to be compromised',
  [RETRACTION_EVENT]: 'A report of a compromise is taken back',
  [EXPOSED_EVENT]: 'Findings begin to block one of your projects',
  [CLEARED_EVENT]: 'Findings cease to block one of your projects',
};

/** A subscription's registries do not limit the events of projects. */
const usesRegistries = (events: string[]) => !events.every(isProjectEvent);

const randomSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, '0')).join('');

function registriesOf({ ecosystems }: Subscription): string {
  const titles = (ecosystems ?? BASE_ECOSYSTEMS).map((id) => id !== ALL_ECOSYSTEMS && ECOSYSTEM_TITLES[id]);
  return titles.every(Boolean) ? titles.join(', ') : 'every registry';
}

const Events = ({ chosen, onChange }: { chosen: string[]; onChange: (events: string[]) => void }) => (
  <fieldset>
    <legend>Events</legend>
    <div class="choices pairs">
      {Object.entries(EVENTS).map(([event, meaning]) => (
        <label>
          <input
            type="checkbox"
            checked={chosen.includes(event)}
            defaultChecked={event === WEBHOOK_EVENT}
            onChange={({ currentTarget: { checked } }) =>
              onChange(Object.keys(EVENTS).filter((each) => (each === event ? checked : chosen.includes(each))))
            }
          />
          <span>
            {event} <small class="muted">{meaning}</small>
          </span>
        </label>
      ))}
    </div>
  </fieldset>
);

const Registries = ({ hidden }: { hidden: boolean }) => (
  <fieldset hidden={hidden}>
    <legend>Registries, for compromises and retractions</legend>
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
  const [events, setEvents] = useState<string[]>([WEBHOOK_EVENT]);
  const add = onSubmit((field, form) =>
    run(async () => {
      if (events.length === 0) throw new Error('Choose at least one event.');
      const secret = field('secret') || randomSecret();
      const ticked = Object.keys(ECOSYSTEM_TITLES).filter((id) => field(id));
      const ecosystems = usesRegistries(events) && ticked.join() !== BASE_ECOSYSTEMS.join() ? ticked : undefined;
      await api('POST', '/webhooks', { url: field('url'), secret, events, ecosystems });
      setGenerated(field('secret') ? undefined : secret);
      form.reset();
      setEvents([WEBHOOK_EVENT]);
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
          </div>
          <Events chosen={events} onChange={setEvents} />
          <Registries hidden={!usesRegistries(events)} />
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
            Added {date(created_at)}
            {usesRegistries(events) && ` for ${registriesOf(subscription)}`}
          </small>
        </div>
        <div class="buttons">
          <button aria-busy={busy} onClick={sendTest}>
            Send a test
          </button>
          <button onClick={() => setRemoving(true)}>Remove</button>
        </div>
      </div>
      <p class="tags" role="group" aria-label="Subscribed events">
        {events.map((event) => (
          <Badge tone="plain">{event}</Badge>
        ))}
      </p>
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
      <PageTitle title="Webhooks">
        Get a signed request the moment a package is confirmed to be compromised, or a finding blocks one of your
        projects.
      </PageTitle>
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
