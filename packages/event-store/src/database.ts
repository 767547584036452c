import { createHash } from 'node:crypto';
import { tracing, Unavailable } from '@assay/runtime';
import { classify, Locked } from './faults.ts';
import { DEFAULT_LIMITS, openPool, type Connection } from './pool.ts';

export interface Sql {
  /** With `values`, the statement is prepared once per connection. Without, `text` may hold several statements. */
  query<Row = unknown>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  /** Runs a statement without waiting for it. If it fails, so does the transaction. */
  send(text: string, values?: unknown[]): void;
  /** Gives the rest of its statements the time limit of bulk work. */
  bePatient(): void;
}

export interface Database extends Sql {
  /** `patient` is for imports, migrations, rebuilds and whatever else reads a whole table. */
  transaction<Result>(work: (sql: Transaction) => Promise<Result>, mode?: 'snapshot' | 'patient'): Promise<Result>;
  /** Runs statements on one connection, outside any transaction. The connection is closed afterwards. */
  connected<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /**
   * Runs `work` if no other replica is doing so, and returns whether it did. The lock belongs to the one connection
   * that `work` is given, so a replica that loses the lock can write nothing more.
   */
  exclusively(lock: string, work: (session: Session) => Promise<void>): Promise<boolean>;
  close(): Promise<void>;
}

/** Waits, for as long as a statement may take, until no other replica holds the lock. It ends with the transaction. */
export async function takeTurn(sql: Sql, lock: string): Promise<void> {
  const [before] = await sql.query<{ lock_timeout: string }>('SHOW lock_timeout');
  await sql.query('SET LOCAL lock_timeout = 0');
  await sql.query('SELECT pg_advisory_xact_lock(hashtext($1))', [lock]);
  await sql.query(`SELECT set_config('lock_timeout', $1, true)`, [before?.lock_timeout]);
}

export interface Session extends Sql {
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
}

const statementNames = new Map<string, string>();
function nameOf(text: string): string {
  const name = statementNames.get(text) ?? createHash('sha1').update(text).digest('base64url');
  statementNames.set(text, name);
  return name;
}

const rethrow = (error: unknown) => Promise.reject(classify(error));

const sqlOver = (connection: Connection): Sql => ({
  query: <Row>(text: string, values?: unknown[]) =>
    tracing.outgoing('postgresql', { 'db.system.name': 'postgresql', 'db.query.text': text }, () =>
      connection
        .query(values ? { name: nameOf(text), text, values } : { text })
        .then(({ rows }) => rows as Row[], rethrow),
    ),
});

/** Connects lazily. Unqualified table names mean those of `schema`, unless `searchPath` says otherwise. */
export function connectDatabase(url: string, schema: string, limits = DEFAULT_LIMITS, searchPath = schema): Database {
  const pool = openPool(url, schema, limits, searchPath);

  /** Extends the client's deadline, and returns the statement that extends the server's. */
  function allowBulkWork(connection: Connection, scope: 'LOCAL' | 'SESSION'): string {
    connection.statementMs = limits.bulkMs;
    return `SET ${scope} statement_timeout = ${limits.bulkMs}; SET ${scope} idle_in_transaction_session_timeout = '10min'`;
  }

  async function inTransaction<Result>(
    connection: Connection,
    work: (sql: Transaction) => Promise<Result>,
    mode?: 'snapshot' | 'patient',
  ): Promise<Result> {
    const sql = sqlOver(connection);
    // Connections are pipelined, so BEGIN shares a round trip with the first statement, and COMMIT with the last.
    const unanswered: Promise<unknown>[] = [];
    const send = (text: string, values?: unknown[]) => {
      const answer = sql.query(text, values);
      answer.catch(() => {});
      unanswered.push(answer);
    };
    const bePatient = () => send(allowBulkWork(connection, 'LOCAL'));
    try {
      send(mode === 'snapshot' ? 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY' : 'BEGIN');
      if (mode === 'patient') bePatient();
      const result = await work({ ...sql, send, bePatient });
      await Promise.all([...unanswered, sql.query('COMMIT')]);
      return result;
    } catch (error) {
      await sql.query('ROLLBACK').catch(() => {});
      throw error;
    }
  }

  async function withConnection<Result>(reusable: boolean, work: (connection: Connection) => Promise<Result>) {
    const { connection, release } = await pool.acquire().catch(rethrow);
    let broken = false;
    try {
      return await work(connection);
    } catch (error) {
      broken = error instanceof Unavailable && !(error instanceof Locked);
      throw error;
    } finally {
      release(broken || !reusable);
    }
  }

  return {
    query: <Row>(text: string, values?: unknown[]) =>
      withConnection(true, (connection) => sqlOver(connection).query<Row>(text, values)),
    transaction: (work, mode) => withConnection(true, (connection) => inTransaction(connection, work, mode)),
    connected: (work) => withConnection(false, (connection) => work(sqlOver(connection))),
    exclusively: (lock, work) =>
      withConnection(false, async (connection) => {
        const sql = sqlOver(connection);
        const [row] = await sql.query<{ mine: boolean }>('SELECT pg_try_advisory_lock(hashtext($1)) AS mine', [
          `${schema}.${lock}`,
        ]);
        if (!row?.mine) return false;
        await sql.query(allowBulkWork(connection, 'SESSION'));
        await work({ ...sql, transaction: (inner) => inTransaction(connection, inner) });
        return true;
      }),
    close: pool.close,
  };
}
