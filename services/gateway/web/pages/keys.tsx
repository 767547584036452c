import type { PortalKey } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { capitalized, date } from '../lib/format.ts';
import { useResource } from '../lib/hooks.ts';
import { Badge, Loaded, PageTitle, When } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { KeyForm, type NewKey } from '../parts/key-form.tsx';
import { Table } from '../parts/table.tsx';

type Change = { verb: 'Rename' | 'Revoke'; key: PortalKey };

const exampleFor = (apiKey: string) =>
  `curl -H 'Authorization: Bearer ${apiKey}' '${location.origin}/v1/check?product=log4j&version=2.14.1'`;
const stateOf = ({ status, expired }: PortalKey) => (status === 'active' && expired ? 'expired' : status);
const rank = (key: PortalKey) => (stateOf(key) !== 'active' ? 2 : Number(key.built_in));
/** A gateway of the previous release sends no scopes. */
const scopesOf = ({ scopes = [] }: Partial<PortalKey>) => scopes;
const mayCheck = (key: PortalKey) => scopesOf(key).length === 0 || scopesOf(key).includes('check');

const Identity = ({ of: key }: { of: PortalKey }) => (
  <div class="tight">
    <strong>{key.name}</strong>
    <span class="muted">{key.built_in ? 'Built in' : <code class="nowrap">{key.prefix}…</code>}</span>
  </div>
);

const Limits = ({ of: key }: { of: PortalKey }) => (
  <div class="tight whole-words">
    {scopesOf(key).join(', ') || 'All rights'}
    {key.expires_at && (
      <time class="muted" dateTime={key.expires_at} title={new Date(key.expires_at).toUTCString()}>
        Until <span class="nowrap">{date(key.expires_at)}</span>
      </time>
    )}
  </div>
);

function ChangeKey({ change: { verb, key }, onClose }: { change: Change; onClose: () => void }) {
  const path = `/keys/${key.key_id}`;
  return verb === 'Rename' ? (
    <Dialog
      title="Rename the key"
      action={{ label: 'Save', run: (field) => api('PATCH', path, { name: field('name') }) }}
      onClose={onClose}
    >
      <label>
        New name
        <input name="name" defaultValue={key.name} required maxLength={256} autocomplete="off" />
      </label>
    </Dialog>
  ) : (
    <Dialog
      title={`Revoke “${key.name}”?`}
      action={{ label: 'Revoke key', dangerous: true, run: () => api('DELETE', path) }}
      onClose={onClose}
    >
      <p>Requests with this key are refused at once. This cannot be undone.</p>
    </Dialog>
  );
}

function KeyTable({ keys, onChange }: { keys: PortalKey[]; onChange: (change: Change) => void }) {
  const actions = (key: PortalKey) =>
    (['Rename', 'Revoke'] as const).map((verb) => (
      <button aria-label={`${verb} ${key.name}`} onClick={() => onChange({ verb, key })}>
        {verb}
      </button>
    ));
  return (
    <Table
      label="Keys"
      rows={keys.toReversed().sort((a, b) => rank(a) - rank(b))}
      keyOf={(key) => key.key_id}
      columns={[
        { title: 'Key', cell: (key) => <Identity of={key} /> },
        {
          title: 'Status',
          cell: (key) => <Badge tone={stateOf(key) === 'active' ? 'good' : 'plain'}>{capitalized(stateOf(key))}</Badge>,
        },
        { title: 'Access', cell: (key) => <Limits of={key} /> },
        { title: 'Created', cell: (key) => <span class="nowrap">{date(key.created_at)}</span> },
        { title: 'Last used', cell: (key) => <When time={key.last_used_at} /> },
        { title: 'Actions', kind: 'actions', cell: (key) => key.status === 'active' && !key.built_in && actions(key) },
      ]}
    />
  );
}

export function KeysPage() {
  const keys = useResource(() => api<PortalKey[]>('GET', '/keys'));
  const [created, setCreated] = useState<NewKey>();
  const [change, setChange] = useState<Change>();

  function show(key: NewKey) {
    setCreated(key);
    keys.reload();
  }
  function endChange() {
    setChange(undefined);
    keys.reload();
  }

  return (
    <>
      <PageTitle title="Keys">
        Give each program its own key, so that you can see its use and revoke it alone.
      </PageTitle>
      <KeyForm onCreated={show} />
      {created && (
        <ShownOnce key={created.key_id} title={`Your key “${created.name}”`} onDone={() => setCreated(undefined)}>
          <Copyable label="API key" text={created.api_key} />
          {mayCheck(created) && <Copyable label="A first request" text={exampleFor(created.api_key)} />}
          {created.expires_at && <p class="muted">It expires on {new Date(created.expires_at).toUTCString()}.</p>}
        </ShownOnce>
      )}
      <Loaded from={keys}>
        {(rows) => (
          <section class="card">
            <KeyTable keys={rows} onChange={setChange} />
            <small class="muted">
              “Last used” is a key’s last billed call. Checks made on these pages are billed to the built-in Portal key,
              which has no secret.
            </small>
          </section>
        )}
      </Loaded>
      {change && <ChangeKey change={change} onClose={endChange} />}
    </>
  );
}
