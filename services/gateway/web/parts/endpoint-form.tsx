import {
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
import { useId, useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { headersOf, useCreation } from '../lib/creation.ts';
import { counted } from '../lib/format.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useAction } from '../lib/hooks.ts';
import type { Adding } from '../lib/unsaved.ts';
import { Failure } from './basics.tsx';

const EVENTS: Record<Subscription['events'][number], string> = {
  [WEBHOOK_EVENT]: 'A package is confirmed to be compromised',
  [RETRACTION_EVENT]: 'A report of a compromise is taken back',
  [EXPOSED_EVENT]: 'Findings begin to block one of your projects',
  [CLEARED_EVENT]: 'Findings cease to block one of your projects',
};

/** A subscription's registries do not limit the events of projects. */
export const usesRegistries = (events: string[]) => !events.every(isProjectEvent);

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

interface Wanted {
  url: string;
  /** Empty when one is to be made. */
  secret: string;
  events: string[];
  ecosystems: string[] | undefined;
}

/** The receiver holds the same text, so a secret is refused and never tidied. */
function requireFitSecret(secret: string): void {
  const { length } = [...secret];
  if (length < 16 || length > 64)
    throw new Error(
      `A signing secret must be 16 to 64 characters, and this one has ${counted(length, 'character')}. Give another, or leave it empty to have one made.`,
    );
  if (secret !== secret.trim()) throw new Error('The signing secret begins or ends with a space. Remove it.');
}

export function EndpointForm({ accountId, show, liveIds, onAdded }: Adding & { onAdded: () => void }) {
  const { run, busy, error } = useAction();
  const [events, setEvents] = useState<string[]>([WEBHOOK_EVENT]);
  const secretHint = useId();
  const create = useCreation<Wanted>({
    kind: 'endpoint',
    accountId,
    liveIds,
    async make(attempt) {
      const { request, seed } = attempt;
      const secret = request.secret || `whsec_${seed}`;
      const { id, url } = await api<Subscription>('POST', '/webhooks', { ...request, secret }, headersOf(attempt));
      if (request.secret) onAdded();
      else show({ id, name: url, secret });
    },
  });
  const add = onSubmit((field, form) =>
    run(async () => {
      if (events.length === 0) throw new Error('Choose at least one event.');
      if (field('secret')) requireFitSecret(field('secret'));
      const ticked = Object.keys(ECOSYSTEM_TITLES).filter((id) => field(id));
      const ecosystems = usesRegistries(events) && ticked.join() !== BASE_ECOSYSTEMS.join() ? ticked : undefined;
      await create({ url: field('url'), secret: field('secret'), events, ecosystems });
      form.reset();
      setEvents([WEBHOOK_EVENT]);
    }),
  );
  return (
    <section class="card" aria-label="New endpoint">
      <form class="stack" onSubmit={add}>
        <div class="tight">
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
                aria-describedby={secretHint}
                {...VERBATIM}
              />
            </label>
          </div>
          <small id={secretHint} class="muted">
            Leave the secret empty to get a <code>whsec_</code> one, which the libraries of Standard Webhooks expect.
            Your own can have 16 to 64 characters.
          </small>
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
  );
}
