import type { PortalKey, SignedIn } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { api } from '../lib/api.ts';
import { capitalized, date } from '../lib/format.ts';
import { useOwners, type Unsaved } from '../lib/unsaved.ts';
import { Badge, Loaded, PageTitle, When } from '../parts/basics.tsx';
import { Copyable, ShownOnce } from '../parts/copy.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { KeyForm } from '../parts/key-form.tsx';
import { Table } from '../parts/table.tsx';

type Change = { verb: 'Rename' | 'Revoke'; key: PortalKey };

const exampleFor = (apiKey: string) =>
  `curl -H 'Authorization: Bearer ${apiKey}' '${location.origin}/v1/check?product=log4j&version=2.14.1'`;
const stateOf = ({ status, expired }: PortalKey) => (status === 'active' && expired ? 'expired' : status);
const rank = (key: PortalKey) => (stateOf(key) !== 'active' ? 2 : Number(key.built_in));
/** A gateway of the previous release sends no scopes. */
const scopesOf = ({ scopes = [] }: Partial<PortalKey>) => scopes;
const liveIdsOf = (keys: PortalKey[]) => keys.filter((key) => stateOf(key) === 'active').map((key) => key.key_id);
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

/** `of` is missing until the list has the new key. */
const NewKey = ({ unsaved, of: key, onDone }: { unsaved: Unsaved; of?: PortalKey; onDone: () => void }) => (
  <ShownOnce title={`Your key “${key?.name ?? unsaved.name}”`} onDone={onDone}>
    <Copyable label="API key" text={unsaved.secret} />
    {key && mayCheck(key) && <Copyable label="A first request" text={exampleFor(unsaved.secret)} />}
    {key?.expires_at && <p class="muted">It expires on {new Date(key.expires_at).toUTCString()}.</p>}
  </ShownOnce>
);

function ChangeKey({
  change: { verb, key },
  onRevoked,
  onClose,
}: {
  change: Change;
  onRevoked: () => void;
  onClose: () => void;
}) {
  const path = `/keys/${key.key_id}`;
  return verb === 'Rename' ? (
    <Dialog
      title="Rename the key"
      action={{ label: 'Save', run: (field) => api('PATCH', path, { name: field('name') }) }}
      onClose={onClose}
    >
      <label>
        New name
        <input name="name" defaultValue={key.name} required autocomplete="off" />
      </label>
    </Dialog>
  ) : (
    <Dialog
      title={`Revoke “${key.name}”?`}
      action={{ label: 'Revoke key', dangerous: true, run: () => api('DELETE', path).then(onRevoked) }}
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

export function KeysPage({ account }: Pick<SignedIn, 'account'>) {
  const {
    owners: keys,
    secrets,
    forget,
    ...adding
  } = useOwners('key', () => api<PortalKey[]>('GET', '/keys'), liveIdsOf);
  const [change, setChange] = useState<Change>();

  function endChange() {
    setChange(undefined);
    keys.reload();
  }

  return (
    <>
      <PageTitle title="Keys">
        Give each program its own key, so that you can see its use and revoke it alone.
      </PageTitle>
      <KeyForm accountId={account.account_id} {...adding} />
      {secrets.map((unsaved) => (
        <NewKey
          key={unsaved.id}
          unsaved={unsaved}
          of={keys.value?.find(({ key_id }) => key_id === unsaved.id)}
          onDone={() => forget(unsaved.id)}
        />
      ))}
      <Loaded from={keys}>
        {(rows) => (
          <section class="card keys">
            <KeyTable keys={rows} onChange={setChange} />
            <small class="muted">
              “Last used” is a key’s last billed call. Checks made on these pages are billed to the built-in Portal key,
              which has no secret.
            </small>
          </section>
        )}
      </Loaded>
      {change && <ChangeKey change={change} onRevoked={() => forget(change.key.key_id)} onClose={endChange} />}
    </>
  );
}
