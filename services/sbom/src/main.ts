import { openBus, type Asked } from '@assay/bus';
import { parsedSbom, riskQuery, sbom, sbomAll, sbomOfProject } from '@assay/contracts';
import { planAll, planBase } from '@assay/domain';
import type { Sbom } from '@assay/inventory';
import { runService } from '@assay/runtime';
import { readBody } from './read.ts';
import { report } from './report.ts';
import { Settings } from './settings.ts';
import { readSbomUpload, readScanUpload } from './upload.ts';

const CHECK_TIMEOUT_MS = 9000;

const COVERAGES = [
  { operations: sbom, all: false, plan: planBase, check: riskQuery.check },
  { operations: sbomAll, all: true, plan: planAll, check: riskQuery.checkAny },
];

const packed = (document: Sbom) => parsedSbom.pack(document.components.length, document);

await runService('sbom', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);
  const formats = { cycloneDx17: settings.SBOM_CYCLONEDX_1_7, spdx: settings.SBOM_SPDX };

  bus.serve(sbomOfProject.readSbom, (body) => packed(readSbomUpload(body, formats)));
  bus.serve(sbomOfProject.readScan, (body) => packed(readScanUpload(body)));

  for (const { operations, all, plan, check } of COVERAGES) {
    bus.serve(operations.read, (body) => packed(readBody(body, formats, all)));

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
