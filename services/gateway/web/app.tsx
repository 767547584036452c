import type { SignedIn } from '@assay/contracts';
import { useState } from 'preact/hooks';
import { useKeptFor } from './lib/answers.ts';
import { api, readSession, SESSION_ENDED } from './lib/api.ts';
import { TIER_NAMES } from './lib/format.ts';
import { useAction, useResource, useWindowEvent } from './lib/hooks.ts';
import { Link, useLocation } from './lib/router.tsx';
import { CheckPage } from './pages/check.tsx';
import { CoveragePage } from './pages/coverage.tsx';
import { KeysPage } from './pages/keys.tsx';
import { ProjectsPage } from './pages/projects.tsx';
import { LinkSignIn, SignInPage } from './pages/sign-in.tsx';
import { UsagePage } from './pages/usage.tsx';
import { WebhooksPage } from './pages/webhooks.tsx';
import { Failure, Loaded } from './parts/basics.tsx';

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
        <current.Page account={account} />
      </main>
    </>
  );
}

export function App() {
  const { page, fragment } = useLocation();
  const session = useResource(readSession);
  const [ended, setEnded] = useState(false);
  const refresh = (hasEnded: boolean) => {
    setEnded(hasEnded);
    session.reload();
  };
  useWindowEvent(SESSION_ENDED, () => refresh(true));

  useKeptFor(session.value);

  const linkToken = page === 'sign-in' ? fragment : '';
  const account = session.value?.account;
  if (account && !linkToken)
    return <Portal key={account.account_id} account={account} page={page} onSignOut={() => refresh(false)} />;

  return (
    <main class="entrance stack">
      <Brand />
      {linkToken ? (
        <LinkSignIn key={linkToken} token={linkToken} replacing={account?.name} />
      ) : (
        <Loaded from={session}>{(found) => !found.account && <SignInPage session={found} ended={ended} />}</Loaded>
      )}
      <a href="/docs">API docs</a>
    </main>
  );
}
