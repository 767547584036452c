import { openBus } from '@assay/bus';
import { runService } from '@assay/runtime';
import { catalogHandlers } from './api/catalog.ts';
import { checkHandlers } from './api/checks.ts';
import { projectHandlers } from './api/projects.ts';
import { apiRoutes } from './api/routes.ts';
import { sbomHandlers } from './api/sbom.ts';
import { usageHandlers } from './api/usage.ts';
import { webhookHandlers } from './api/webhooks.ts';
import { gateRoutes } from './gate.ts';
import { listen } from './http/server.ts';
import { openMeter } from './metering/meter.ts';
import { portalRoutes } from './portal/index.ts';
import { referenceRoutes } from './reference/routes.ts';
import { Settings } from './settings.ts';

await runService('gateway', Settings, async (service, settings) => {
  const bus = await openBus(service, settings);
  const meter = openMeter(service, bus);

  const handlers = {
    ...checkHandlers(bus, meter),
    ...sbomHandlers(bus, meter),
    ...catalogHandlers(bus),
    ...projectHandlers(bus, meter),
    ...usageHandlers(bus),
    ...webhookHandlers(bus, meter, settings.WEBHOOK_TIERS),
  };
  const api = apiRoutes(handlers, meter, settings.WEBHOOK_TIERS);
  const portal = portalRoutes(bus, service.log, settings, api);
  await listen(service, settings, { ...api, ...referenceRoutes(settings.PUBLIC_URL), ...gateRoutes(), ...portal });
});
