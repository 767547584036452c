import { SCOPES, type Scope } from '@assay/api';
import type { PortalKey } from '@assay/contracts';
import { useId } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { headersOf, useCreation } from '../lib/creation.ts';
import { onSubmit, VERBATIM } from '../lib/forms.ts';
import { useAction } from '../lib/hooks.ts';
import type { Adding } from '../lib/unsaved.ts';
import { Failure } from './basics.tsx';

type NewKey = PortalKey & { api_key: string };

interface Wanted {
  name: string;
  scopes: Scope[];
  expires: string | undefined;
}

const OPENS: Record<Scope, string> = {
  check: 'Checks, SBOMs, data and usage',
  webhooks: 'Subscriptions, deliveries and incidents',
  projects: 'Projects and who runs a package. With “webhooks”, project events and their deliveries',
};

export function KeyForm({ accountId, show, liveIds }: Adding) {
  const { run, busy, error } = useAction();
  const [scopesHint, expiryHint] = [useId(), useId()];
  const create = useCreation<Wanted>({
    kind: 'key',
    accountId,
    liveIds,
    async make(attempt) {
      const { request, seed } = attempt;
      const path = request.scopes.length > 0 || request.expires ? '/limited-keys' : '/keys';
      const key = await api<NewKey>('POST', path, { ...request, seed }, headersOf(attempt));
      show({ id: key.key_id, name: key.name, secret: key.api_key });
    },
  });
  const submit = onSubmit((field, form) =>
    run(async () => {
      const scopes = SCOPES.filter((scope) => field(scope));
      await create({ name: field('name'), scopes, expires: field('expires').trim() || undefined });
      form.reset();
    }),
  );
  return (
    <section class="card" aria-label="New key">
      <form class="stack" onSubmit={submit}>
        <div class="tight">
          <div class="fields">
            <label class="grow">
              Name of a new key
              <input name="name" placeholder="CI pipeline" required autocomplete="off" />
            </label>
            <label class="grow">
              Expires (optional)
              <input name="expires" placeholder="Never" aria-describedby={expiryHint} {...VERBATIM} />
            </label>
          </div>
          <small id={expiryHint} class="muted">
            An expiry is a duration such as 90d or 12h, or a date as YYYY-MM-DD, which means the start of that day in
            UTC.
          </small>
        </div>
        <fieldset aria-describedby={scopesHint}>
          <legend>Scopes</legend>
          <div class="choices">
            {SCOPES.map((scope) => (
              <label>
                <input type="checkbox" name={scope} />
                <span>
                  {scope} <small class="muted">{OPENS[scope]}</small>
                </span>
              </label>
            ))}
          </div>
          <small id={scopesHint} class="muted">
            With none ticked, the key has all rights. A CI pipeline needs only “check”, and “projects” to store its
            scans.
          </small>
        </fieldset>
        <div class="fields">
          <button class="primary" aria-busy={busy}>
            Create key
          </button>
        </div>
      </form>
      <Failure error={error} />
    </section>
  );
}
