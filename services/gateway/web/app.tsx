import type { SignedIn } from '@assay/contracts';
import { useEffect, useState } from 'preact/hooks';
import { useKeptFor } from './lib/answers.ts';
import { api } from './lib/api.ts';
import { forgetAttempts } from './lib/creation.ts';
import { TIER_NAMES } from './lib/format.ts';
import { useAction } from './lib/hooks.ts';
import { Link, useLocation } from './lib/router.tsx';
import { useSession, useSwitched } from './lib/session.ts';
import { UnsavedSecrets, type Unsaved } from './lib/unsaved.ts';
import { CheckPage } from './pages/check.tsx';
import { CoveragePage } from './pages/coverage.tsx';
import { KeysPage } from './pages/keys.tsx';
import { ProjectsPage } from './pages/projects.tsx';
import { LinkSignIn, linkTokenIn, SignInPage } from './pages/sign-in.tsx';
import { UsagePage } from './pages/usage.tsx';
import { WebhooksPage } from './pages/webhooks.tsx';
import { Failure, Loaded, Notice } from './parts/basics.tsx';

const PAGES = [
  { name: 'check', title: 'Check', Page: CheckPage },
  { name: 'projects', title: 'Projects', Page: ProjectsPage },
  { name: 'keys', title: 'Keys', Page: KeysPage },
  { name: 'usage', title: 'Usage', Page: UsagePage },
  { name: 'webhooks', title: 'Webhooks', Page: WebhooksPage },
  { name: 'coverage', title: 'Coverage', Page: CoveragePage },
] as const;

const Brand = () => (
  <span class="brand">
    <img src="/portal/assets/icon.svg" alt="" width="28" height="28" />
    Assay
  </span>
);

function Portal({ account, page, onSignOut }: { account: SignedIn['account']; page: string; onSignOut: () => void }) {
  const current = PAGES.find(({ name }) => name === page) ?? PAGES[0];
  const signOut = useAction();
  const switched = useSwitched(page);
  const unsaved = useState<Unsaved[]>([]);
  return (
    <>
      <header>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Brand />
        <nav aria-label="Portal">
          {PAGES.map(({ name, title }) => (
            <Link to={`/portal/${name}`} current={name === current.name}>
              {title}
            </Link>
          ))}
          <a href="/docs">Docs</a>
        </nav>
        <div class="account">
          <span title={account.name}>
            <strong>{account.name}</strong>
            <small class="muted">{TIER_NAMES[account.tier]}</small>
          </span>
          <button onClick={() => signOut.run(() => api('DELETE', '/session').then(onSignOut))}>Sign out</button>
        </div>
      </header>
      <main id="main" class="stack">
        <Failure error={signOut.error} />
        {switched && (
          <Notice tone="warn">
            Another tab has signed in to <strong>{account.name}</strong>, so this one shows that account too. Nothing
            that you began here was carried over.
          </Notice>
        )}
        <UnsavedSecrets.Provider value={unsaved}>
          <current.Page account={account} />
        </UnsavedSecrets.Provider>
      </main>
    </>
  );
}

export function App() {
  const { page, fragment } = useLocation();
  const { session, account } = useSession(page);
  /** The account of a session that this tab has had, and did not end itself. */
  const [formerId, setFormerId] = useState<string>();
  useEffect(() => void (account && setFormerId(account.account_id)), [account]);
  useKeptFor(session.value);

  function signedOut() {
    forgetAttempts();
    setFormerId(undefined);
    session.reload();
  }

  const linkToken = page === 'sign-in' ? linkTokenIn(fragment) : undefined;
  if (account && !linkToken) return <Portal account={account} page={page} onSignOut={signedOut} />;

  return (
    <main class="entrance stack">
      <Brand />
      {linkToken ? (
        <LinkSignIn key={linkToken} token={linkToken} replacing={account?.name} />
      ) : (
        <Loaded from={session}>
          {(found) => !found.account && <SignInPage session={found} formerId={formerId} />}
        </Loaded>
      )}
      <a href="/docs">API docs</a>
    </main>
  );
}
