import type { PortalKey } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { capitalized, date } from '../lib/format.ts';
import { onSubmit } from '../lib/forms.ts';
import { useAction, useResource } from '../lib/hooks.ts';
import { Badge, Failure, Loaded, PageTitle, When } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Table } from '../parts/table.tsx';

type NewKey = PortalKey & { api_key: string };
type Change = { verb: 'Rename' | 'Revoke'; key: PortalKey };

const exampleFor = (apiKey: string) =>
  `curl -H 'Authorization: Bearer ${apiKey}' '${location.origin}/v1/check?product=log4j&version=2.14.1'`;
const rank = ({ status, built_in }: PortalKey) => (status !== 'active' ? 2 : Number(built_in));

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
        { title: 'Name', cell: (key) => <strong>{key.name}</strong> },
        { title: 'Key', cell: (key) => (key.built_in ? 'Built in' : <code class="nowrap">{key.prefix}…</code>) },
        {
          title: 'Status',
          cell: ({ status }) => <Badge tone={status === 'active' ? 'good' : 'plain'}>{capitalized(status)}</Badge>,
        },
        { title: 'Created', cell: (key) => <span class="nowrap">{date(key.created_at)}</span> },
        { title: 'Last used', cell: (key) => <When time={key.last_used_at} /> },
        { title: 'Actions', kind: 'actions', cell: (key) => rank(key) === 0 && actions(key) },
      ]}
    />
  );
}

export function KeysPage() {
  const keys = useResource(() => api<PortalKey[]>('GET', '/keys'));
  const [created, setCreated] = useState<NewKey>();
  const [change, setChange] = useState<Change>();
  const { run, busy, error } = useAction();

  const create = onSubmit((field, form) =>
    run(async () => {
      setCreated(await api<NewKey>('POST', '/keys', { name: field('name') }));
      form.reset();
      keys.reload();
    }),
  );
  function endChange() {
    setChange(undefined);
    keys.reload();
  }

  return (
    <>
      <PageTitle title="Keys">
        Give each program its own key, so that you can see its use and revoke it alone.
      </PageTitle>
      <section class="card" aria-label="New key">
        <form class="fields" onSubmit={create}>
          <label class="grow">
            Name of a new key
            <input name="name" placeholder="CI pipeline" required maxLength={256} autocomplete="off" />
          </label>
          <button class="primary" aria-busy={busy}>
            Create key
          </button>
        </form>
        <Failure error={error} />
      </section>
      {created && (
        <ShownOnce key={created.key_id} title={`Your key “${created.name}”`} onDone={() => setCreated(undefined)}>
          <Copyable label="API key" text={created.api_key} />
          <Copyable label="A first request" text={exampleFor(created.api_key)} />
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
