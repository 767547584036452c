// A result's note: how the name and the version were read, why `allow` is withheld, and what to do about it.
import { isBaseEcosystem, TITLES, type AnyEcosystem } from '@assay/api';
import { findProgram } from '../names/products.ts';
import { joinNotes } from '../risk/version-index.ts';
import { isPrinted, suiteNamesIn } from '../versions/printed.ts';
import type { Evaluation } from './evaluate.ts';
import type { Judgement } from './judge.ts';
import type { Candidate } from './candidate.ts';
import type { CheckRequest } from './request.ts';

const MAX_NAMED = 3;

const either = (names: string[]) => names.slice(0, MAX_NAMED).join(' or ');

export const notLoaded = (ecosystem: AnyEcosystem) => `${TITLES[ecosystem]}'s advisories are not loaded. Import them.`;

function aboutName({ namesake, ecosystem, target, suggestions }: Candidate, { rivals, coverage }: Evaluation) {
  // Without `rivals`, no product shares the name.
  if (!target || !rivals) return undefined;
  const [meaning, confirm] = ecosystem
    ? [`the ${TITLES[ecosystem]} package`, `give ecosystem=${ecosystem}`]
    : [namesake?.product.slug, `ask for ${namesake?.product.slug}`];
  const reading = `The name is read as ${meaning}.`;

  const vulnerable = rivals.filter((rival) => rival.vulnerable).map(({ slug }) => slug);
  if (vulnerable.length > 0)
    return `${reading} It may mean ${either(vulnerable)}, which is vulnerable at this version. Ask for that, or ${confirm}.`;
  if (rivals.length > 0)
    return `${reading} It may mean the program ${rivals[0]?.slug}, for which no data is loaded. If you mean the package, ${confirm}.`;
  if (coverage === 'none' && suggestions.length > 0) return `${reading} It may mean ${either(suggestions)}.`;
  return namesake && reading;
}

/** Why no match does not mean safe. */
function aboutIncomplete({ gap, ecosystem }: Candidate, starter: boolean): string {
  if (gap) return gap.note;
  if (starter) return 'Only the starter set of sample data is loaded. Import the feeds.';
  return ecosystem ? notLoaded(ecosystem) : 'Advisories about products are still being loaded. Try again shortly.';
}

function notCovered({ gap, product, namesake, isPackage, ecosystem, alsoIn, suggestions }: Candidate): string {
  if (gap) return gap.note;
  if (product && alsoIn[0])
    return `No data is loaded for the product ${product}. If you mean the package, give ecosystem=${alsoIn[0]}.`;
  if (suggestions.length > 0 && !namesake)
    return `Assay cannot tell what this name means. If it is ${either(suggestions)}, ask for that.`;
  if (product) return `No data is loaded for ${product}. Look it up in its maker's own advisories.`;
  if (isPackage && ecosystem) return notLoaded(ecosystem);
  if (ecosystem && !isBaseEcosystem(ecosystem))
    return `No ${TITLES[ecosystem]} advisory names this package. If you are sure of its whole name, ask by purl.`;
  return ecosystem
    ? 'This package has no advisory and is on no popularity list, so Assay cannot vouch for it. Check its spelling and its publisher.'
    : 'No product or monitored package has this name. Check its spelling, or find its vendor:product in /v1/products.';
}

function aboutVerdict(candidate: Candidate, evaluation: Evaluation, rule: Judgement['rule'], starter: boolean) {
  if (rule === 'look_alike')
    return `The name looks like ${evaluation.lookAlike?.resembles}. Make sure that it is the one you mean.`;
  if (rule === 'dropped_claim')
    return `${evaluation.droppedBy?.slice(0, MAX_NAMED).join(' and ')} reported this version as malware, and left it out of a later report without retracting it. Do not install it until they confirm or retract it.`;
  if (rule === 'malware_name')
    return 'This name is known only from malware, though no record lists this version. Do not install it unless you know its publisher.';
  if (evaluation.coverage === 'none')
    return evaluation.reason === 'unrecognized_version' ? undefined : notCovered(candidate);
  if (rule === 'unconfirmed_exploited') {
    const ids = evaluation.assessment.unconfirmedExploited.slice(0, MAX_NAMED).join(' and ');
    return `Exploited in the wild, with no range that matches or clears this version: ${ids}. Read the maker's advisory.`;
  }
  const { unconfirmedAdvisories } = evaluation.assessment;
  if (rule === 'clear' && unconfirmedAdvisories.length > 0)
    return `No range matches or clears this version in ${unconfirmedAdvisories.slice(0, MAX_NAMED).join(' and ')}.`;
  // With the starter set, `dataset` says that there may be more findings.
  const saysPartial = rule === 'not_covered' || (evaluation.coverage === 'partial' && !starter);
  return saysPartial ? aboutIncomplete(candidate, starter) : undefined;
}

/** For a program's output that could not be answered, when it names another product than the one that was asked. */
function aboutOutput({ product }: Candidate, { coverage, onlyMalware }: Evaluation, { version, scope }: CheckRequest) {
  if (coverage !== 'none' || onlyMalware || (scope !== null && scope !== 'product') || !isPrinted(version))
    return undefined;
  const named = suiteNamesIn(version).flatMap((name) => findProgram(name)?.slug ?? []);
  return named[0] && !named.includes(product ?? '')
    ? `This looks like the output of ${named[0]}. Ask for that.`
    : undefined;
}

export const BEHIND_NOTE =
  'Assay is behind on reports of compromised packages, so it cannot clear this version. Try again shortly.';

export const noteFor = (
  request: CheckRequest,
  candidate: Candidate,
  evaluation: Evaluation,
  rule: Judgement['rule'],
  starter: boolean,
) =>
  aboutOutput(candidate, evaluation, request) ??
  joinNotes(
    joinNotes(aboutName(candidate, evaluation), evaluation.note),
    joinNotes(aboutVerdict(candidate, evaluation, rule, starter), candidate.caveat),
  );
