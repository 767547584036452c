import { openBus, type Asked } from '@assay/bus';
import { parsedSbom, riskQuery, sbom, sbomAll } from '@assay/contracts';
import { planAll, planBase } from '@assay/domain';
import type { Sbom } from '@assay/inventory';
import { runService } from '@assay/runtime';
import { readBody } from './read.ts';
import { report } from './report.ts';
import { Settings } from './settings.ts';

const CHECK_TIMEOUT_MS = 9000;

const COVERAGES = [
  { operations: sbom, all: false, plan: planBase, check: riskQuery.check },
  { operations: sbomAll, all: true, plan: planAll, check: riskQuery.checkAny },
];

await runService('sbom', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);
  const formats = { cycloneDx17: settings.SBOM_CYCLONEDX_1_7, spdx: settings.SBOM_SPDX };

  for (const { operations, all, plan, check } of COVERAGES) {
    bus.serve(operations.read, (body) => {
      const document = readBody(body, formats, all);
      return parsedSbom.pack(document.components.length, document);
    });

    const checker =
      (includeCves: boolean) =>
      (parsed: Uint8Array, { hint }: Asked) =>
        report(parsedSbom.unpack(parsed) as Sbom, plan, includeCves, (checks) =>
          bus.request({ ...check, hint }, checks, CHECK_TIMEOUT_MS),
        );
    bus.serve(operations.check, checker(false));
    bus.serve(operations.checkWithCves, checker(true));
  }
});
