import { randomUUID } from 'node:crypto';
import { isRefusal, type Identity, type LinkedIdentity } from '@assay/contracts';
import type { Database } from '@assay/event-store';
import type { Accounts } from '../accounts/accounts.ts';

/** An identity belongs to one account. That rule spans accounts, so the projection's primary key holds it. */
function unlessTaken(error: unknown): undefined {
  if ((error as { constraint?: string }).constraint !== 'identities_pkey') throw error;
}

export function identities(db: Database, { run }: Accounts) {
  async function ownerOf({ issuer, subject }: Identity): Promise<string | undefined> {
    const [row] = await db.query<LinkedIdentity>(
      'SELECT account_id FROM identities WHERE issuer = $1 AND subject = $2',
      [issuer, subject],
    );
    return row?.account_id;
  }

  return {
    ownerOf,

    list: (accountId?: string) =>
      db.query<LinkedIdentity>(
        'SELECT account_id, issuer, subject FROM identities WHERE $1::text IS NULL OR account_id = $1 ORDER BY 1, 2, 3',
        [accountId],
      ),

    /** Of two first sign-ins at once, one makes the account and both get its id. */
    async register(identity: Identity, name: string) {
      await run(randomUUID(), { type: 'SignUp', name, identity }).catch(unlessTaken);
      return ownerOf(identity);
    },

    async link({ account_id, ...identity }: LinkedIdentity) {
      if (!(await ownerOf(identity))) {
        const outcome = await run(account_id, { type: 'LinkIdentity', identity }).catch(unlessTaken);
        if (isRefusal(outcome)) return { refused: 'unknown_account' as const };
      }
      return (await ownerOf(identity)) === account_id
        ? { account_id, ...identity }
        : { refused: 'identity_taken' as const };
    },

    async unlink(identity: Identity) {
      const account_id = await ownerOf(identity);
      if (!account_id) return { refused: 'unknown_identity' as const };
      await run(account_id, { type: 'UnlinkIdentity', identity });
      return { account_id, ...identity };
    },
  };
}
