import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkpoint, Consumer } from '@assay/contracts';
import { gauge, type Service } from '@assay/runtime';
import { awaitLink, openLink, type Link, type Settings } from './connection.ts';
import { consume } from './consume.ts';
import { deadLetters } from './dead-letters.ts';
import type { Handler } from './handler.ts';
import { lagMeter } from './lag.ts';
import { requests } from './requests.ts';
import { requireFitBroker } from './requirements.ts';
import { streams } from './streams.ts';
import { keepStreams } from './upkeep.ts';

async function assemble(link: Link) {
  const jetStream = await streams(link);
  await requireFitBroker(link, jetStream.manager).catch(async (error: unknown) => {
    await link.nats.close();
    throw error;
  });
  const { request, serve, stopServing } = requests(link);
  const client = {
    request,
    publish: jetStream.publish,
    caughtUp: jetStream.caughtUp,
    async close() {
      // Flushing never ends while the broker is away.
      await Promise.race([link.nats.flush().catch(() => {}), sleep(1000, undefined, { ref: false })]);
      await link.nats.close();
    },
  };
  return { client, jetStream, serve, stopServing };
}

/** For short-lived programs. It fails when the broker cannot be reached, with BadSetting if it refuses. */
export async function connectBus(name: string, settings: Settings) {
  return (await assemble(await openLink(name, settings))).client;
}

/** For services. It waits for the broker, reconnects for ever, and ties its readiness and shutdown to the service's. */
export async function openBus(service: Service, settings: Settings) {
  const { log } = service;
  const link = await awaitLink(service.name, settings, log);
  const { client, jetStream, serve, stopServing } = await assemble(link);
  service.onStop(() => client.close());
  service.readyWhen('NATS', link.assertConnected);
  void link.nats.closed().then((error) => {
    if (error) throw new Error('NATS closed the connection for good', { cause: error });
  });

  await keepStreams(service, jetStream);

  const dead = deadLetters(link, jetStream);
  const consumers: Consumer[] = [];
  gauge('assay_consumer_lag_messages', 'Messages that a consumer has not yet applied', ['stream'], () =>
    Promise.all(
      [...new Set(consumers.map(({ stream }) => stream))].map(async (stream): Promise<[{ stream: string }, number]> => {
        const own = await Promise.all(
          consumers.filter((consumer) => consumer.stream === stream).map(jetStream.progress),
        );
        return [{ stream }, Math.max(...own.map(({ backlog }) => backlog))];
      }),
    ),
  );

  return {
    ...client,
    addDeadLetters: dead.add,
    purgeDeadLetters: dead.purge,
    lagMeter: (consumer: Consumer, checkpoint: Checkpoint) => lagMeter(jetStream, consumer, checkpoint),
    serve: ((operation, handler) => {
      serve(operation, handler);
      service.onStop(stopServing);
    }) as typeof serve,
    consume<Event>(consumer: Consumer, handler: Handler<Event>): void {
      consumers.push(consumer);
      consume(jetStream, dead, service, consumer, handler);
    },
  };
}

export type Bus = Awaited<ReturnType<typeof openBus>>;
