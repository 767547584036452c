import { openBus } from '@assay/bus';
import { runService } from '@assay/runtime';
import { listen } from './http/server.ts';
import { openMeter } from './metering/meter.ts';
import { portalRoutes } from './portal/index.ts';
import { catalogRoutes } from './routes/catalog.ts';
import { checkRoutes } from './routes/checks.ts';
import { referenceRoutes } from './routes/reference.ts';
import { sbomRoutes } from './routes/sbom.ts';
import { usageRoutes } from './routes/usage.ts';
import { webhookRoutes } from './routes/webhooks.ts';
import { Settings } from './settings.ts';

await runService('gateway', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);
  const meter = openMeter(service, bus);

  const api = {
    ...checkRoutes(bus, meter),
    ...catalogRoutes(bus, meter),
    ...sbomRoutes(bus, meter),
    ...usageRoutes(bus, meter),
    ...webhookRoutes(bus, meter, settings.WEBHOOK_TIERS),
  };
  const portal = portalRoutes(bus, service.log, settings, api);
  await listen(service, settings, { ...api, ...referenceRoutes(), ...portal });
});
