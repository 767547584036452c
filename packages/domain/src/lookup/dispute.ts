// A product's advisories may lack a flaw that those of its package have, and then recommend a version that has it.
import type { ResultContext } from '@assay/contracts';
import type { LoadedCandidate } from '../check/choose.ts';
import { evaluate } from '../check/evaluate.ts';
import { candidateOf, type Library } from './listing.ts';
import { isBlocked, upgradeFrom } from './upgrade.ts';

/** Two sets of advisories may order versions differently, and so send each other round in a circle. */
const MAX_STEPS = 8;

function assessmentOf({ candidate, data }: LoadedCandidate, version: string) {
  const evaluation = evaluate(candidate, version, data);
  return evaluation.coverage === 'none' ? undefined : evaluation.assessment;
}

const flawsOf = (loaded: LoadedCandidate, version: string) =>
  assessmentOf(loaded, version)
    ?.findings()
    .map(({ vulnerability }) => vulnerability.id) ?? [];

/** Follows the fixes of whichever is blocked, until neither is. */
function unblockedForBoth(both: LoadedCandidate[], from: string): string | undefined {
  let version: string | null | undefined = from;
  for (let step = 0; version && step < MAX_STEPS; step++) {
    const at: string = version;
    const blocked = both.find((each) => isBlocked(each, at));
    if (!blocked) return at;
    const assessment = assessmentOf(blocked, at);
    version = assessment && upgradeFrom(at, assessment, blocked)?.unblocked_version;
  }
  return undefined;
}

/**
 * The first namesake that is blocked at `moveTo` and leads to a later version that neither blocks. It is taken for the
 * same software only if it shares a flaw with the product at `version`, which a client library does not.
 */
export async function disputeOf(
  product: LoadedCandidate,
  { version, moveTo }: { version: string; moveTo: string },
  namesakes: ResultContext['namesakes'],
  { catalog, load, pause }: Library,
): Promise<ResultContext['dispute']> {
  const flaws = new Set(flawsOf(product, version));
  for (const { name, ecosystem, verdict } of namesakes) {
    if (!ecosystem || !verdict) continue;
    await pause();
    const [other] = await load([candidateOf({ name, ecosystem }, catalog)]);
    if (!other || !isBlocked(other, moveTo) || !flawsOf(other, version).some((id) => flaws.has(id))) continue;
    const instead = unblockedForBoth([other, product], moveTo);
    if (instead) return { version: moveTo, namesake: name, instead };
  }
  return undefined;
}
