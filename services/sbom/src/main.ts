import { openBus } from '@assay/bus';
import { contentOfTicket, riskQuery, sbom, sbomTicket } from '@assay/contracts';
import type { Sbom } from '@assay/domain';
import { runService } from '@assay/runtime';
import { readBody } from './read.ts';
import { report } from './report.ts';
import { Settings } from './settings.ts';

const CHECK_TIMEOUT_MS = 9000;

await runService('sbom', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);

  bus.serve(sbom.read, (body) => {
    const document = readBody(body, { cycloneDx17: settings.SBOM_CYCLONEDX_1_7, spdx: settings.SBOM_SPDX });
    return sbomTicket(document.components.length, document);
  });

  const checker = (includeCves: boolean) => (ticket: Uint8Array) =>
    report(contentOfTicket(ticket) as Sbom, includeCves, (questions) =>
      bus.request(riskQuery.check, questions, CHECK_TIMEOUT_MS),
    );
  bus.serve(sbom.check, checker(false));
  bus.serve(sbom.checkWithCves, checker(true));
});
