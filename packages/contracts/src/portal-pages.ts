// What the gateway tells the portal's own pages. None of it is part of the public API.
import type { Key, UsageReport } from './requests/metering.ts';
import type { DailyCalls, Identity, Session } from './requests/portal.ts';

export type SignInProblem = { kind: 'provider_down' | 'denied' | 'failed' } | ({ kind: 'no_account' } & Identity);

export interface SignedIn {
  account: Omit<Session, 'key_hash'> & { lacks_webhooks: boolean };
  csrf_token: string;
}

export interface SignedOut {
  account: null;
  /** Where single sign-on starts, if it is set up. */
  oidc_url: string | null;
  /** Why the attempt just made did not end in a session. */
  problem: SignInProblem | null;
}

export type PortalKey = Key & { built_in: boolean };

export interface PortalUsage {
  period: UsageReport;
  /** The days that `daily` covers, oldest first, in UTC. */
  days: string[];
  daily: DailyCalls[];
}
