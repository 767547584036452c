import { MAX_SBOM_BYTES } from '@assay/api';
import type { Bus } from '@assay/bus';
import { allowingGaps, parsedSbom, sbom, sbomAll } from '@assay/contracts';
import type { Meter } from '../metering/meter.ts';
import { replyWith } from './answers.ts';
import { withDocument } from './documents.ts';
import { Encoded, type Handlers } from './handler.ts';

const TIMEOUT_MS = 10_000;

export const sbomHandlers = (bus: Bus, meter: Meter): Handlers<'checkSbom'> => ({
  checkSbom: ({ query }, call) =>
    withDocument(call, meter, MAX_SBOM_BYTES, async (body) => {
      const service = query.coverage ? sbomAll : sbom;
      const parsed = await bus.request(service.read, body, TIMEOUT_MS);
      const calls = parsedSbom.rowCount(parsed);
      call.share.take('checks', calls);
      const check = allowingGaps(query.include ? service.checkWithCves : service.check);
      const answer = async () => replyWith(bus, call, await bus.request(check, parsed, TIMEOUT_MS));
      return new Encoded(await meter.billed(call, calls, answer));
    }),
});
