// Connections that give up by themselves. The server's own time limits are of no use when its process is frozen.
import type { Socket } from 'node:net';
import pg from 'pg';

export interface Limits {
  poolSize: number;
  statementMs: number;
  lockMs: number;
  /** In the place of `statementMs`, for imports, migrations and rebuilds. */
  bulkMs: number;
}

export const DEFAULT_LIMITS: Limits = { poolSize: 8, statementMs: 5000, lockMs: 2000, bulkMs: 600_000 };

const CONNECT_TIMEOUT_MS = 3000;
/** A frozen replica must not hold its row locks for long. */
const IDLE_TRANSACTION_TIMEOUT_MS = 3000;
/** A server that works cancels a slow statement itself, which keeps the connection. This is its time to say so. */
const GRACE_MS = 1000;
const TICK_MS = 250;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** They are set after connecting, because PgBouncer refuses them at start-up and a URL's `options` would replace them. */
const sessionSettings = (searchPath: string, { statementMs, lockMs }: Limits) =>
  `SET search_path = ${searchPath}; SET jit = off; SET timezone = 'UTC'; SET tcp_keepalives_idle = 30;
   SET statement_timeout = ${statementMs}; SET lock_timeout = ${lockMs};
   SET idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_TIMEOUT_MS}`;

const BACKENDS = `
  SELECT pg_backend_pid() AS own,
         ARRAY(SELECT unnest($1::int[]) EXCEPT SELECT pid FROM pg_stat_activity WHERE state = 'active') AS gone`;

export class Connection {
  inUse = true;
  /** The id of its backend. */
  pid = 0;
  private unanswered = 0;
  private bytesRead = 0;
  private silentMs = 0;

  constructor(
    private readonly client: pg.Client,
    /** The server's time limit for the statements that are sent now. */
    public statementMs: number,
  ) {}

  get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  async query(statement: pg.QueryConfig): Promise<pg.QueryResult> {
    // Writes wait until this turn of the event loop ends, so that statements sent together are one system call.
    const { socket } = this;
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    this.unanswered++;
    try {
      return await this.client.query(statement);
    } finally {
      this.unanswered--;
    }
  }

  /** Whether the server has owed an answer for too long. It counts ticks, so a pause of this process does not count. */
  tick(): boolean {
    const { bytesRead } = this.socket;
    this.silentMs = this.unanswered > 0 && bytesRead === this.bytesRead ? this.silentMs + TICK_MS : 0;
    this.bytesRead = bytesRead;
    return this.silentMs >= this.statementMs + GRACE_MS;
  }
}

export function openPool(url: string, schema: string, limits: Limits, searchPath: string) {
  const connections = new Map<pg.ClientBase, Connection>();
  /** The backends of dropped connections, until they are seen to have ended their statements. */
  const abandoned = new Set<number>();

  async function onConnect(client: pg.ClientBase): Promise<void> {
    const connection = new Connection(client as pg.Client, limits.statementMs);
    connections.set(client, connection);
    // A broken connection also fails its current or next query, which is where it is handled.
    client.on('error', () => {}).once('end', () => connections.delete(client));
    const [, { rows }] = await Promise.all([
      connection.query({ text: sessionSettings(searchPath, limits) }),
      connection.query({ text: BACKENDS, values: [[...abandoned]] }),
    ]);
    const { own, gone } = rows[0] as { own: number; gone: number[] };
    for (const pid of gone) abandoned.delete(pid);
    // When the server's disk hangs, every new backend gets stuck too, and they would take all of its connections.
    if (abandoned.size > limits.poolSize)
      throw new Error(`PostgreSQL is still stuck in the statements of ${abandoned.size} connections that were dropped`);
    connection.pid = own;
    connection.inUse = false;
  }

  const pool = new pg.Pool({
    connectionString: url,
    max: limits.poolSize,
    pipeline: true,
    types,
    application_name: `assay-${schema}`,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it, whatever its type says.
    onConnect,
  });
  pool.on('error', () => {});

  const watchdog = setInterval(() => {
    const all = [...connections.values()];
    const overdue = all.filter((connection) => connection.tick());
    if (overdue.length === 0) return;
    for (const { pid } of overdue) abandoned.add(pid);
    // After a failover the idle ones are dead too, and finding that out would take a deadline each.
    for (const { socket } of [...all.filter(({ inUse }) => !inUse), ...overdue])
      socket.destroy(new Error('PostgreSQL did not answer in time, so the connection was dropped'));
  }, TICK_MS).unref();

  return {
    async acquire() {
      const client = await pool.connect();
      const connection = connections.get(client) as Connection;
      connection.inUse = true;
      connection.statementMs = limits.statementMs;
      const release = (discard: boolean) => {
        connection.inUse = false;
        client.release(discard);
      };
      return { connection, release };
    },
    close: () => pool.end().finally(() => clearInterval(watchdog)),
  };
}
