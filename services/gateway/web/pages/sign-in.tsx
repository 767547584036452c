import type { SignedOut, SignInProblem } from '@assay/contracts';
import { api, isRefusal } from '../lib/api.ts';
import { useAction } from '../lib/hooks.ts';
import { Failure, Notice, PageTitle } from '../parts/basics.tsx';
import { Copyable } from '../parts/copy.tsx';

const PROBLEMS = {
  provider_down: 'The identity provider cannot be reached. Try again shortly, or ask for a one-time link.',
  denied: 'The identity provider did not let you in, or you cancelled.',
  failed:
    'The sign-in took too long or could not be verified. Try again. If it keeps failing, the gateway’s log says why.',
};

/** Someone will paste the command into a shell, and the provider chose these values. */
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function Problem({ problem }: { problem: SignInProblem }) {
  if (problem.kind !== 'no_account') return <Notice tone="bad">{PROBLEMS[problem.kind]}</Notice>;
  const command = `assay account link-identity ACCOUNT_ID --issuer ${quoted(problem.issuer)} --subject ${quoted(problem.subject)}`;
  return (
    <>
      <Notice tone="bad">
        <strong>You have no account here yet.</strong> Ask whoever runs Assay to link your identity to one with this
        command, then sign in again.
      </Notice>
      <Copyable label="Command to ask for" text={command} />
    </>
  );
}

/** A place on the page, such as `main`, is short. A token that was cut in copying still gets told that it fails. */
export const linkTokenIn = (fragment: string) => /^[\w-]{20,}/.exec(fragment)?.[0];

/** `formerId` is the account of a session that has ended. */
export function SignInPage({ session: { oidc_url, problem }, formerId }: { session: SignedOut; formerId?: string }) {
  return (
    <section class="card">
      <PageTitle title="Sign in">Check packages, and manage your keys and webhooks.</PageTitle>
      {formerId && <Notice tone="warn">Your session has ended. Sign in again.</Notice>}
      {problem && <Problem problem={problem} />}
      {oidc_url && (
        <a class="button primary" href={oidc_url}>
          Sign in with single sign-on
        </a>
      )}
      <p>{oidc_url ? 'Or open' : 'Open'} a one-time link. Whoever runs Assay can make one:</p>
      <Copyable label="Command for a link" text={`assay account login-link ${formerId ?? 'ACCOUNT_ID'}`} />
      {!formerId && (
        <small class="muted">
          <code>assay account list</code> shows the accounts and their ids.
        </small>
      )}
    </section>
  );
}

/** The link is spent by a press of the button, never by loading it, so that previews and scanners leave it whole. */
export function LinkSignIn({ token, replacing }: { token: string; replacing: string | undefined }) {
  const { run, busy, error } = useAction();
  const spent = isRefusal(error, 410);
  const signIn = () => run(() => api('POST', '/session', { token }).then(() => location.replace('/portal')));
  return (
    <section class="card">
      <PageTitle title="Sign in">This link works once. Use it only if you asked for it.</PageTitle>
      {replacing && <Notice tone="plain">You are signed in to {replacing}. The link ends that session.</Notice>}
      <Failure error={error} />
      {!spent && (
        <button class="primary" aria-busy={busy} onClick={signIn}>
          Sign in
        </button>
      )}
      {(error || replacing) && <a href="/portal">{replacing ? 'Stay signed in' : 'Other ways to sign in'}</a>}
    </section>
  );
}
