import type { Bus } from '@assay/bus';
import { isRefusal, metering, portal, type PortalUsage } from '@assay/contracts';
import { json, Refusal, type Routes } from '../http/reply.ts';
import { USAGE_TIMEOUT_MS } from '../api/usage.ts';
import type { Sessions } from './sessions.ts';

const CHART_DAYS = 30;
const DAY_MS = 86_400_000;

export const dailyUsageRoutes = (bus: Bus, { signedIn }: Sessions): Routes => ({
  '/portal/api/usage/daily': {
    GET: signedIn(async (_call, { account_id }) => {
      const now = new Date();
      const daysAgo = (count: number) => new Date(now.getTime() - count * DAY_MS).toISOString().slice(0, 10);
      // The report goes first, because it waits until every answered call is in the ledger.
      const reports = await bus.request(metering.report, { account_id, at: now.toISOString() }, USAGE_TIMEOUT_MS);
      const period = isRefusal(reports) ? undefined : reports[0];
      if (!period) throw new Refusal(404, 'This account no longer exists.');
      return json({
        period,
        days: Array.from({ length: CHART_DAYS }, (_, at) => daysAgo(CHART_DAYS - 1 - at)),
        daily: await bus.request(portal.dailyCalls, { account_id, from: daysAgo(CHART_DAYS - 1) }),
      } satisfies PortalUsage);
    }),
  },
});
