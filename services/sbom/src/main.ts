import { openBus, type Asked } from '@assay/bus';
import { parsedSbom, riskQuery, sbom } from '@assay/contracts';
import type { Sbom } from '@assay/inventory';
import { runService } from '@assay/runtime';
import { readBody } from './read.ts';
import { report } from './report.ts';
import { Settings } from './settings.ts';

const CHECK_TIMEOUT_MS = 9000;

await runService('sbom', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);

  bus.serve(sbom.read, (body) => {
    const document = readBody(body, { cycloneDx17: settings.SBOM_CYCLONEDX_1_7, spdx: settings.SBOM_SPDX });
    return parsedSbom.pack(document.components.length, document);
  });

  const checker =
    (includeCves: boolean) =>
    (parsed: Uint8Array, { hint }: Asked) =>
      report(parsedSbom.unpack(parsed) as Sbom, includeCves, (checks) =>
        bus.request({ ...riskQuery.check, hint }, checks, CHECK_TIMEOUT_MS),
      );
  bus.serve(sbom.check, checker(false));
  bus.serve(sbom.checkWithCves, checker(true));
});
