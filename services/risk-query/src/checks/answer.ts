import type { CheckResult } from '@assay/api';
import { check, type CheckRequest, type PackageData, type Target } from '@assay/domain';
import { counter, Unavailable, type Log } from '@assay/runtime';
import type { View } from '../view/view.ts';
import { cachedAssess } from './assessment-cache.ts';

const MAX_PASSES = 5;

const checks = counter('assay_checks_total', 'Checks answered by risk-query', 'outcome');

/**
 * Each request's result, or null for a check that failed. A pass answers the requests whose data is in memory and then
 * reads what the others lack. Their names are resolved again in the next pass, because the read may bring newer data.
 */
export async function answer(requests: CheckRequest[], view: View, log: Log): Promise<(CheckResult | null)[]> {
  const results = new Array<CheckResult | null | undefined>(requests.length).fill(undefined);
  let loaded: ReadonlyMap<string, PackageData> | undefined;

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    await view.requireReady();
    const context = { dataset: view.dataset, now: new Date(), assessSegment: cachedAssess };
    const missing: Target[] = [];
    const dataOf = (target: Target) => view.cached(target) ?? loaded?.get(target.key) ?? void missing.push(target);
    requests.forEach((request, at) => {
      if (results[at] !== undefined) return;
      try {
        const before = missing.length;
        const candidates = view.candidates
          .resolve(request)
          .map((candidate) => ({ candidate, data: candidate.target && dataOf(candidate.target) }));
        if (missing.length === before) results[at] = check(request, candidates, context);
      } catch (err) {
        log.error({ err, product: request.name, version: request.version }, 'a check failed');
        checks.inc({ outcome: 'failed' });
        results[at] = null;
      }
    });
    if (missing.length === 0) {
      checks.inc({ outcome: 'answered' }, results.filter(Boolean).length);
      return results as (CheckResult | null)[];
    }
    loaded = await view.sync(missing);
  }
  throw new Unavailable('The data is changing too quickly to answer. Try again shortly.');
}
