import { createHash } from 'node:crypto';
import { tracing, Unavailable } from '@assay/runtime';
import pg from 'pg';

export interface Sql {
  /** With `values`, the statement is prepared once per connection. Without, `text` may hold several statements. */
  query<Row = unknown>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  /** Runs a statement without waiting for it. If it fails, so does the transaction. */
  send(text: string, values?: unknown[]): void;
}

export interface Database extends Sql {
  /** `patient` lifts the time limits, for imports, migrations and rebuilds. */
  transaction<Result>(work: (sql: Transaction) => Promise<Result>, mode?: 'snapshot' | 'patient'): Promise<Result>;
  /**
   * Runs `work` if no other replica is doing so, and returns whether it did. The lock belongs to the one connection
   * that `work` is given, so a replica that loses the lock can write nothing more.
   */
  exclusively(lock: string, work: (session: Session) => Promise<void>): Promise<boolean>;
  close(): Promise<void>;
}

export interface Session extends Sql {
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
}

/** A frozen replica must not hold its row locks for long, and no request may wait for ever. */
const STATEMENT_TIMEOUT_MS = 10_000;
const IDLE_TRANSACTION_TIMEOUT_MS = 3000;
const limits = (scope: 'LOCAL' | 'SESSION') =>
  `SET ${scope} statement_timeout = 0; SET ${scope} idle_in_transaction_session_timeout = '10min'`;
const BEGIN = {
  plain: 'BEGIN',
  snapshot: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
  patient: `BEGIN; ${limits('LOCAL')}`,
};

/** Connection faults, conflicts, exhausted resources, shutdowns and time-outs. Any other SQL error is a bug. */
const TRANSIENT = /^(08|25P03|40|53|55P03|57|58)/;

function classify(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && !TRANSIENT.test(error.code ?? '')) return error;
  return new Unavailable('The database is unavailable. Try again shortly.', { cause: error });
}

const statementNames = new Map<string, string>();
function nameOf(text: string): string {
  const name = statementNames.get(text) ?? createHash('sha1').update(text).digest('base64url');
  statementNames.set(text, name);
  return name;
}

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** Holds back writes until this turn of the event loop ends, so that statements sent together are one system call. */
function gatherWrites(client: pg.ClientBase | pg.Pool): void {
  const socket = client instanceof pg.Client ? client.connection.stream : undefined;
  if (!socket || socket.writableCorked > 0) return;
  socket.cork();
  process.nextTick(() => socket.uncork());
}

function sqlOver(client: pg.ClientBase | pg.Pool): Sql {
  return {
    query: <Row>(text: string, values?: unknown[]) =>
      tracing.outgoing('postgresql', { 'db.system.name': 'postgresql', 'db.query.text': text }, () => {
        gatherWrites(client);
        return client.query(values ? { name: nameOf(text), text, values } : { text }).then(
          (result) => result.rows as Row[],
          (error: unknown) => Promise.reject(classify(error) as Error),
        );
      }),
  };
}

async function inTransaction<Result>(
  sql: Sql,
  begin: string,
  work: (sql: Transaction) => Promise<Result>,
): Promise<Result> {
  // Connections are pipelined, so BEGIN shares a round trip with the first statement, and COMMIT with the last.
  const unanswered: Promise<unknown>[] = [];
  const send = (text: string, values?: unknown[]) => {
    const answer = sql.query(text, values);
    answer.catch(() => {});
    unanswered.push(answer);
  };
  try {
    send(begin);
    const result = await work({ ...sql, send });
    await Promise.all([...unanswered, sql.query('COMMIT')]);
    return result;
  } catch (error) {
    await sql.query('ROLLBACK').catch(() => {});
    throw error;
  }
}

/** Connects lazily. Unqualified table names mean those of `schema`. */
export function connectDatabase(url: string, schema: string, poolSize: number): Database {
  const pool = new pg.Pool({
    connectionString: url,
    max: poolSize,
    pipeline: true,
    types,
    application_name: `assay-${schema}`,
    options: `-c search_path=${schema} -c jit=off -c timezone=UTC -c tcp_keepalives_idle=30`,
    statement_timeout: STATEMENT_TIMEOUT_MS,
    idle_in_transaction_session_timeout: IDLE_TRANSACTION_TIMEOUT_MS,
    connectionTimeoutMillis: 3000,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A broken connection also fails its current or next query, which is where it is handled.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  async function withClient<Result>(reusable: boolean, work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const client = await pool.connect().catch((error: unknown) => Promise.reject(classify(error) as Error));
    let broken = false;
    try {
      return await work(sqlOver(client));
    } catch (error) {
      broken = error instanceof Unavailable;
      throw error;
    } finally {
      client.release(broken || !reusable);
    }
  }

  return {
    ...sqlOver(pool),
    transaction: (work, mode) => withClient(true, (sql) => inTransaction(sql, BEGIN[mode ?? 'plain'], work)),
    exclusively: (lock, work) =>
      withClient(false, async (sql) => {
        const [row] = await sql.query<{ mine: boolean }>('SELECT pg_try_advisory_lock(hashtext($1)) AS mine', [
          `${schema}.${lock}`,
        ]);
        if (!row?.mine) return false;
        await sql.query(limits('SESSION'));
        await work({ ...sql, transaction: (inner) => inTransaction(sql, BEGIN.plain, inner) });
        return true;
      }),
    close: () => pool.end(),
  };
}
