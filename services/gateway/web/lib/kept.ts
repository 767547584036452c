// The answers that this browser keeps, so that coming back to one bills nothing. They all belong to one account.
import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction } from 'idb';

/** The oldest make room. */
const MOST_KEPT = { check: 100, report: 10 };

export interface Kept {
  /** That of its address on the Check page. */
  query: string;
  kind: keyof typeof MOST_KEPT;
  title: string;
  at: string;
}

interface Schema extends DBSchema {
  owner: { key: 'account'; value: string };
  kept: { key: string; value: Kept };
  parts: { key: [query: string, part: number]; value: unknown };
}
const STORES = ['owner', 'kept', 'parts'] as const;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

let opened: Promise<IDBPDatabase<Schema>> | undefined;

/** Undefined when the browser's storage is switched off or full, which must never keep an answer from showing. */
async function transact<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value | undefined> {
  try {
    opened ??= openDB<Schema>('assay-answers', 1, {
      upgrade: (db) => STORES.forEach((store) => db.createObjectStore(store)),
    });
    const tx = (await opened).transaction(STORES, 'readwrite');
    const [value] = await Promise.all([work(tx), tx.done]);
    return value;
  } catch {
    return undefined;
  }
}

const ownerIn = (tx: Transaction) => tx.objectStore('owner').get('account');

/** Does nothing for another account, such as one whose answer arrives after it has signed out. */
const asOwner = <Value>(account: string, work: (tx: Transaction) => Promise<Value>) =>
  transact(async (tx) => ((await ownerIn(tx)) === account ? work(tx) : undefined));

const partsOf = (query: string) => IDBKeyRange.bound([query, 0], [query, Infinity]);

const newestFirst = async (tx: Transaction) =>
  (await tx.objectStore('kept').getAll()).sort((a, b) => Date.parse(b.at) - Date.parse(a.at));

/** Forgets all that was kept, unless it was for this account. Without an account, nothing is kept from then on. */
export const keepOnlyFor = (account: string | undefined) =>
  transact(async (tx) => {
    if ((await ownerIn(tx)) === account) return;
    await Promise.all(STORES.map((store) => tx.objectStore(store).clear()));
    if (account) await tx.objectStore('owner').put(account, 'account');
  });

/** Replaces what is kept under the query with a first part. False when it could not be kept. */
export async function keep(account: string, what: Omit<Kept, 'at'>, part: unknown): Promise<boolean> {
  const isKept = await asOwner(account, async (tx) => {
    const others = (await newestFirst(tx)).filter(({ kind, query }) => kind === what.kind && query !== what.query);
    for (const { query } of [what, ...others.slice(MOST_KEPT[what.kind] - 1)])
      await Promise.all([tx.objectStore('kept').delete(query), tx.objectStore('parts').delete(partsOf(query))]);
    await tx.objectStore('kept').put({ ...what, at: new Date().toISOString() }, what.query);
    return tx.objectStore('parts').put(part, [what.query, 0]);
  });
  return isKept !== undefined;
}

/** Adds a part to what is kept. False when it could not be kept. */
export async function keepMore(account: string, query: string, part: unknown): Promise<boolean> {
  const isKept = await asOwner(account, async (tx) => {
    const parts = await tx.objectStore('parts').count(partsOf(query));
    return parts > 0 ? tx.objectStore('parts').put(part, [query, parts]) : undefined;
  });
  return isKept !== undefined;
}

/** The parts that are kept under a query, in order. */
export const recall = async <Parts extends unknown[]>(account: string, query: string) =>
  ((await asOwner(account, (tx) => tx.objectStore('parts').getAll(partsOf(query)))) ?? []) as Parts | [];

export const allKept = async (account: string) => (await asOwner(account, newestFirst)) ?? [];
