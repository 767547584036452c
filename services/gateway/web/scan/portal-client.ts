// The API's client, with the browser's session in place of a key.
import { createClient, type Client } from '@assay/client';
import type { SignedIn, SignedOut } from '@assay/contracts';

/** Another tab may have signed in to another account, which must not be billed. */
export async function portalClient(account: string): Promise<Client> {
  const response = await fetch('/portal/api/session').catch(() => undefined);
  if (!response?.ok) throw new Error('Assay cannot be reached.');
  const session = (await response.json()) as SignedIn | SignedOut;
  if (session.account?.account_id !== account) throw new Error('Your session has ended. Reload the page.');
  const headers = { 'X-CSRF-Token': (session as SignedIn).csrf_token, 'Content-Type': 'application/json' };
  return createClient({
    url: location.origin,
    apiKey: '',
    fetch: (url, init) => fetch(url.replace('/v1/', '/portal/api/'), { ...init, headers }),
  });
}
