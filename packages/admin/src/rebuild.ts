import { setTimeout as sleep } from 'node:timers/promises';
import { ingest, rebuild, REBUILDABLE, riskQuery } from '@assay/contracts';
import { show } from '@assay/terminal';
import { Argument, type Command } from 'commander';
import { withBus, type BusClient } from './connect.ts';

const TIMEOUT_MS = 30 * 60_000;

/** Advisories are not in risk-query's log. They come back from ingest. */
async function advisoriesRestored(bus: BusClient): Promise<void> {
  await bus.request(ingest.reconcile, {});
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(500)) {
    if ((await bus.request(riskQuery.coverage, {}, 30_000)).ready) return;
  }
  throw new Error('The advisories have not come back from ingest. See its log');
}

export function addRebuild(program: Command): void {
  program
    .command('rebuild')
    .description("drop a service's projections and rebuild them from its log")
    .addArgument(new Argument('<service>').choices(REBUILDABLE))
    .action((service: (typeof REBUILDABLE)[number], _options, command: Command) =>
      withBus(async (bus) => {
        const { events } = await bus.request(rebuild(service), {}, TIMEOUT_MS);
        if (service === 'risk-query') await advisoriesRestored(bus);
        show(command, { service, events }, () => `Rebuilt ${service} from ${events} events.`);
      }),
    );
}
