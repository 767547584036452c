import type { Bus } from '@assay/bus';
import { portal, type DailyCalls } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import type { Service } from '@assay/runtime';
import type { Accounts } from '../accounts/accounts.ts';
import { identities as openIdentities } from './identities.ts';
import { sessions as openSessions } from './sessions.ts';

const UNKNOWN_ACCOUNT = { refused: 'unknown_account' } as const;

/** Answers what the portal and its CLI commands ask of metering. */
export function servePortal(service: Service, bus: Bus, db: Database, accounts: Accounts, now: () => number): void {
  const identities = openIdentities(db, accounts);
  const sessions = openSessions(db, accounts, now);
  const exists = async (id: string) => (await db.query('SELECT FROM accounts WHERE account_id = $1', [id])).length > 0;
  service.every(600_000, 'pruning sessions', sessions.prune);

  bus.serve(portal.createLink, async ({ account_id, link_hash }) =>
    (await exists(account_id)) ? sessions.createLink(account_id, link_hash) : UNKNOWN_ACCOUNT,
  );
  bus.serve(portal.signInByLink, ({ link_hash, session_hash }) => sessions.startByLink(link_hash, session_hash));
  bus.serve(portal.signInByIdentity, async ({ identity, session_hash, new_account_name }) => {
    const owner =
      (await identities.ownerOf(identity)) ??
      (new_account_name && (await identities.register(identity, new_account_name)));
    return owner ? sessions.startByIdentity(owner, identity, session_hash) : { refused: 'unknown_identity' as const };
  });
  bus.serve(portal.session, ({ session_hash }) => sessions.find(session_hash));
  bus.serve(portal.signOut, ({ session_hash }) => sessions.end(session_hash).then(() => ({})));
  bus.serve(portal.signOutAll, async ({ account_id }) =>
    (await exists(account_id)) ? sessions.endAll(account_id) : UNKNOWN_ACCOUNT,
  );

  bus.serve(portal.linkIdentity, (linked) => identities.link(linked));
  bus.serve(portal.unlinkIdentity, (identity) => identities.unlink(identity));
  bus.serve(portal.listIdentities, ({ account_id }) => identities.list(account_id));

  bus.serve(portal.dailyCalls, ({ account_id, from }) =>
    db.query<DailyCalls>(
      `SELECT to_char(day, 'YYYY-MM-DD') AS day, key_id, calls FROM usage_days u
       WHERE account_id = $1 AND u.day >= $2 AND calls > 0`,
      [account_id, from],
    ),
  );
}
