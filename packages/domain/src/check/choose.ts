// Which of the things that a name may mean answers for it.
import { RiskState } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import type { Evaluation, Rival } from './evaluate.ts';
import type { PackageData } from './package-data.ts';
import type { Candidate } from './candidate.ts';

/** A candidate and its target's data, which is undefined when it has no target. */
export interface LoadedCandidate {
  candidate: Candidate;
  data: PackageData | undefined;
}

export type Evaluate = (loaded: LoadedCandidate) => Evaluation;

/** A product is what a name clearly means when it has this share of the advisories of all products with that name. */
const CLEAR_SHARE = 0.8;

/** The values of CPE's `target_sw` that make a product a plug-in. */
const HOSTS = new Set([
  'wordpress',
  'jenkins',
  'drupal',
  'joomla!',
  'typo3',
  'prestashop',
  'magento',
  'moodle',
  'jira',
]);

const isPlugin = ({ data }: LoadedCandidate) => HOSTS.has(data?.runsOn ?? '');

/** Lower is worse: malware, then each risk state, then no answer. */
function mildness(evaluation: Evaluation): number {
  if (evaluation.incident?.compromised) return -1;
  return evaluation.coverage === 'none' ? Infinity : RiskState.options.indexOf(evaluation.assessment.risk.risk_state);
}

/**
 * Which registry answers for a name that several know: one where an incident lists this very version, else the one
 * where the package is most popular, else the one with the worst evaluation.
 */
export function chooseRegistry(packages: LoadedCandidate[], version: string, evaluate: Evaluate): LoadedCandidate {
  const listing = packages.length > 1 && packages.find(({ data }) => data?.incidents?.lists(version));
  if (listing) return listing;
  return packages.reduce((best, next) =>
    next.candidate.rank === best.candidate.rank && mildness(evaluate(next)) < mildness(evaluate(best)) ? next : best,
  );
}

/** The one product that a bare name clearly means. A plug-in is named after what it connects to, so it never is. */
export function chooseProduct(namesakes: LoadedCandidate[]): LoadedCandidate | undefined {
  const wellKnown = namesakes.find(({ candidate }) => candidate.namesake?.wellKnown);
  if (wellKnown) return wellKnown;
  const products = namesakes.filter((product) => !isPlugin(product) && !product.candidate.namesake?.longerName);
  const size = ({ data }: LoadedCandidate) => data?.advisories ?? 0;
  const total = products.reduce((sum, product) => sum + size(product), 0);
  return products.find((product) => size(product) >= CLEAR_SHARE * total);
}

/**
 * NVD files many packages as products too, and the package's own advisories answer for those. A package with far fewer
 * flaws than the product is only a part of it, or an abandoned name.
 */
function isSameSoftware({ candidate: { ecosystem }, data }: LoadedCandidate, other: PackageData): boolean {
  if (ecosystem === null || isDistro(ecosystem)) return false;
  if (other.runsOn === ECOSYSTEMS[ecosystem].cpeTarget) return true;
  const own = data?.cves() ?? new Set();
  return 2 * own.size >= other.cves().size && [...other.cves()].some((cve) => own.has(cve));
}

/** The namesakes that keep the chosen candidate from `allow`. */
export function findRivals(
  chosen: LoadedCandidate,
  namesakes: LoadedCandidate[],
  version: string,
  evaluate: Evaluate,
): Rival[] {
  return namesakes.flatMap((other): Rival[] => {
    const { namesake } = other.candidate;
    if (!namesake || other === chosen) return [];
    const { slug, rules } = namesake.product;
    if (!other.data) return (rules.releases?.test(version.trim()) ?? true) ? [{ slug, vulnerable: false }] : [];
    if (namesake.longerName && other.data.advisories <= (chosen.data?.advisories ?? 0)) return [];
    if (!namesake.wellKnown && (isPlugin(other) || isSameSoftware(chosen, other.data))) return [];
    const evaluation = evaluate(other);
    const vulnerable = evaluation.coverage !== 'none' && evaluation.assessment.isTelling;
    return vulnerable ? [{ slug, vulnerable }] : [];
  });
}
