import { LOGIN_LINK_TTL_MINUTES, portalKeyId, SESSION_TTL_HOURS, type Identity, type Session } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import type { Accounts } from '../accounts/accounts.ts';

type OfAccount = { account_id: string };

/** Sessions and one-time links, known only by the hashes of their tokens. */
export function sessions(db: Database, { ensurePortalKey }: Accounts, now: () => number) {
  const inMinutes = (minutes: number) => new Date(now() + minutes * 60_000);

  return {
    async createLink(account_id: string, hash: string) {
      const expiry = inMinutes(LOGIN_LINK_TTL_MINUTES);
      await db.query('INSERT INTO login_links VALUES ($1, $2, $3)', [hash, account_id, expiry]);
      return { expires_at: expiry.toISOString() };
    },

    /** One statement spends the link and starts the session, so a link never starts two. */
    async startByLink(linkHash: string, sessionHash: string) {
      const [started] = await db.query<OfAccount>(
        `WITH spent AS (DELETE FROM login_links WHERE hash = $1 AND expires_at > $2 RETURNING account_id)
         INSERT INTO sessions (hash, account_id, expires_at) SELECT $3, account_id, $4 FROM spent RETURNING account_id`,
        [linkHash, new Date(now()), sessionHash, inMinutes(SESSION_TTL_HOURS * 60)],
      );
      if (!started) return { refused: 'unknown_link' as const };
      await ensurePortalKey(started.account_id);
      return started;
    },

    async startByIdentity(account_id: string, { issuer, subject }: Identity, sessionHash: string) {
      await ensurePortalKey(account_id);
      await db.query('INSERT INTO sessions VALUES ($1, $2, $3, $4, $5)', [
        sessionHash,
        account_id,
        issuer,
        subject,
        inMinutes(SESSION_TTL_HOURS * 60),
      ]);
      return { account_id };
    },

    /** A session that began with an identity holds only while that identity is linked to the account. */
    async find(hash: string): Promise<Session | null> {
      const [account] = await db.query<Omit<Session, 'key_hash'>>(
        `SELECT account_id, a.name, a.tier FROM sessions s JOIN accounts a USING (account_id)
         LEFT JOIN identities i USING (account_id, issuer, subject)
         WHERE s.hash = $1 AND s.expires_at > $2 AND (s.issuer IS NULL OR i.issuer IS NOT NULL)`,
        [hash, new Date(now())],
      );
      if (!account) return null;
      const [key] = await db.query<{ hash: string }>('SELECT hash FROM keys WHERE key_id = $1', [
        portalKeyId(account.account_id),
      ]);
      return key ? { ...account, key_hash: key.hash } : null;
    },

    end: (hash: string) => db.query('DELETE FROM sessions WHERE hash = $1', [hash]),

    async endAll(account_id: string) {
      const ended = await db.query(
        `WITH links AS (DELETE FROM login_links WHERE account_id = $1)
         DELETE FROM sessions WHERE account_id = $1 RETURNING 1`,
        [account_id],
      );
      return { sessions_ended: ended.length };
    },

    prune: () =>
      db.query(
        'WITH links AS (DELETE FROM login_links WHERE expires_at < $1) DELETE FROM sessions WHERE expires_at < $1',
        [new Date(now())],
      ),
  };
}
