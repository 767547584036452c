import { STREAMS } from '@assay/contracts';
import { connect, type ConnectionOptions } from 'nats';

/** A plain NATS client that knows nothing of Assay's bus, as an outside pipeline would use. */
export async function bareNats(url: string, options: ConnectionOptions = {}) {
  const connection = await connect({
    servers: url.split(','),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 100,
    ...options,
  });
  const manager = await connection.jetstreamManager({ checkAPI: false });
  return {
    connection,
    manager,
    publish: (subject: string, event: unknown) =>
      connection
        .jetstream({ timeout: 3000 })
        .publish(subject, typeof event === 'string' ? event : JSON.stringify(event)),
    async stored(stream: string): Promise<{ subject: string; text: string }[]> {
      const { first_seq, last_seq, messages } = (await manager.streams.info(stream)).state;
      const found = [];
      for (let seq = first_seq; messages > 0 && seq <= last_seq; seq++) {
        const message = await manager.streams.getMessage(stream, { seq });
        found.push({ subject: message.subject, text: message.string() });
      }
      return found;
    },
    assayStreams: async () => (await manager.streams.names().next()).filter((name) => name in STREAMS),
    close: () => connection.close(),
  };
}
