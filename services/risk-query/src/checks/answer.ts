import { isBaseEcosystem } from '@assay/api';
import type { CheckTuple } from '@assay/contracts';
import { checkBriefly, requestOf, type Candidate, type Checked, type Target } from '@assay/domain';
import { Unavailable, type Log, type Pacer } from '@assay/runtime';
import type { Behind } from '../incidents/lag.ts';
import { ifEnough, type Compiled, type Wanted } from '../view/package-cache.ts';
import type { View } from '../view/view.ts';
import { cachedAssess } from './assessment-cache.ts';

const MAX_PASSES = 5;

export interface Answering {
  view: View;
  isBehind: () => Behind;
  log: Log;
  /** Told of each check that has to wait for the database, and of the first target that it waits for. */
  onRead?: (target: string, check: CheckTuple) => void;
}

const inOtherRegistry = ({ candidate: { target } }: { candidate: Candidate }) =>
  target !== undefined && 'ecosystem' in target && !isBaseEcosystem(target.ecosystem);

/**
 * What `keep` makes of each request's result, or null for a check that failed. A pass answers the requests whose data is
 * in memory and then reads what the others lack. Their names are resolved again in the next pass, because the read may
 * bring newer data.
 */
export async function answer<Kept>(
  checks: CheckTuple[],
  { view, isBehind, log, onRead }: Answering,
  pace: Pacer,
  keep: (checked: Checked, at: number) => Kept,
): Promise<(Kept | null)[]> {
  const requests = checks.map(requestOf);
  const results = new Array<Kept | null | undefined>(requests.length).fill(undefined);
  let loaded: { data: ReadonlyMap<string, Compiled>; generation: number } | undefined;

  async function currentContext() {
    await view.requireReady();
    const { base, others } = isBehind();
    const context = { dataset: view.dataset, now: new Date(), assessSegment: cachedAssess };
    return { base: { ...context, behind: base }, others: { ...context, behind: others } };
  }

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    let context = await currentContext();
    const missing: Wanted[] = [];
    const dataOf = (target: Target, explained: boolean) =>
      ifEnough(view.cached(target), explained) ??
      ifEnough(loaded?.data.get(target.key), explained) ??
      void missing.push({ target, explained });
    for (const [at, request] of requests.entries()) {
      if (results[at] !== undefined) continue;
      if (pace.due()) {
        context = await pace.rest().then(currentContext);
        if (loaded?.generation !== view.generation) loaded = undefined;
      }
      try {
        const before = missing.length;
        const candidates = view.candidates
          .resolve(request)
          .map((candidate) => ({ candidate, data: candidate.target && dataOf(candidate.target, request.includeCves) }));
        const own = candidates.some(inOtherRegistry) ? context.others : context.base;
        const lacking = missing[before];
        if (lacking) onRead?.(lacking.target.key, checks[at] as CheckTuple);
        else results[at] = keep(checkBriefly(request, candidates, own), at);
      } catch (err) {
        log.error({ err, product: request.name, version: request.version }, 'a check failed');
        results[at] = null;
      }
    }
    if (missing.length === 0) return results as (Kept | null)[];
    loaded = { data: await view.sync(missing), generation: view.generation };
  }
  throw new Unavailable('The data is changing too quickly to answer. Try again shortly.');
}
