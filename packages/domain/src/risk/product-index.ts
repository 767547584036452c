import type { Span } from '@assay/contracts';
import type { Product } from '../names/products.ts';
import { toUsableInterval, versionsIn, withUpdate } from '../ranges/span.ts';
import { learnConventions, styleOf } from '../versions/conventions.ts';
import { horizonOf } from '../versions/horizon.ts';
import { productScheme, splitVersion } from '../versions/product.ts';
import { versionReader } from '../versions/reader.ts';
import { hasLeftYears, isYear } from '../versions/years.ts';
import { closeOpenEnds, stopAtLastPatchLevel } from './constraints.ts';
import { bySource, forEdition, weighSources, type Edition } from './product-sources.ts';
import { buildTimeline, type Timeline } from './timeline.ts';
import {
  constraintsOf,
  joinNotes,
  literalInterval,
  literalKey,
  parseUnversioned,
  type VersionIndex,
} from './version-index.ts';
import { groupVulnerabilities, type AffectedEntry, type Signals, type Vulnerability } from './vulnerability.ts';

const PAID_EDITION = /[-+.](ee|ent)\b/i;
const FREE_EDITION = /[-+.]ce\b/i;

const editionExcludedBy = (version: string) =>
  FREE_EDITION.test(version) ? 'enterprise' : PAID_EDITION.test(version) ? 'community' : undefined;

export function buildProductIndex({ rules, words }: Product, entries: AffectedEntry[], signals: Signals): VersionIndex {
  const { form = {}, lines = {}, foreignEditions = [] } = rules;
  const { rewrite = (version: string) => version, respan = (span: Span) => span } = form;
  const scheme = productScheme(rewrite);
  const lineNames = Object.keys(lines);
  const lineOf = (version: string) => lineNames.find((line) => lines[line]?.test(version));
  const namedIn = (span: Span) => versionsIn(span).map((version) => rewrite(version.toLowerCase()));

  const flaws = groupVulnerabilities(entries, signals).map((vulnerability) => {
    const all = constraintsOf(vulnerability)
      .filter(({ span }) => !foreignEditions.includes(span.edition ?? ''))
      .map(({ entry, span }) => ({ entry, span: respan(span) }));
    const { nvd, entries: own, textBounds, year } = vulnerability;
    const textFixes = [nvd, ...own.map(({ facts }) => facts)].flatMap((facts) => facts?.textFixes ?? []);
    const corrected = stopAtLastPatchLevel(closeOpenEnds(all, all, textFixes, scheme), textBounds, scheme);
    return {
      vulnerability,
      year,
      corrected,
      first: bySource(vulnerability, corrected).first,
      versions: all.flatMap(({ span }) => namedIn(span)),
    };
  });
  const namedVersions = flaws.map(({ versions }) => versions).filter((versions) => versions.length > 0);
  const hasVersions = namedVersions.length > 0;
  const releases = flaws.flatMap(({ first }) => first.flatMap(({ span }) => namedIn({ ...span, from: undefined })));
  const conventions = learnConventions(namedVersions, releases);
  const read = versionReader(form, conventions, words);
  const farBeyond = horizonOf(namedVersions.flat());
  const literalOf = (span: Span) =>
    span.exact === undefined || scheme.bound(span.exact) !== null
      ? undefined
      : literalKey(withUpdate(span.exact, span));
  const literals = new Set(flaws.flatMap(({ first }) => first.flatMap(({ span }) => literalOf(span) ?? [])));
  const leftYears = hasLeftYears(flaws);
  // The index lives on in a cache, so it holds only what a timeline is made from.
  const known = flaws.map(({ vulnerability, corrected }) => ({ vulnerability, corrected }));

  /** Years that follow small numbers, as 2023.1 follows 5.0, keep their order. A date or a bare year has none with them. */
  function areComparable(one: string, other: string): boolean {
    if (splitVersion(one)?.prefix !== splitVersion(other)?.prefix) return false;
    return isYear(one) === isYear(other) || (!leftYears && styleOf(one) === styleOf(other));
  }

  /** The timeline for all versions that are written like `sample`, and are of this edition. */
  function timelineOf(sample: string, edition: Edition): Timeline {
    const isComparable = (span: Span) => namedIn(span).every((version) => areComparable(version, sample));
    const intervalOf = (span: Span) => {
      const literal = literalOf(span);
      if (literal !== undefined) return splitVersion(sample) ? null : literalInterval(literal);
      return isComparable(span) ? toUsableInterval(span, scheme) : null;
    };
    // It is inverted, or one of its two bounds is in another form.
    const isBroken = (span: Span) =>
      span.exact === undefined && !intervalOf(span) && namedIn(span).some((version) => areComparable(version, sample));
    const unconfirmed: Vulnerability[] = [];

    const vulnerabilities = known.map(({ vulnerability, corrected }) => {
      const { first: general, second } = bySource(vulnerability, corrected);
      const first = forEdition(edition, general, lineNames);
      let constraints = weighSources(first, second, intervalOf);
      if (constraints.length === 0) constraints = parseUnversioned(first, vulnerability, hasVersions);
      const isDoubtful = constraints.length === 0 ? first.length > 0 : first.some(({ span }) => isBroken(span));
      if (isDoubtful) unconfirmed.push(vulnerability);
      return { vulnerability, constraints };
    });
    const mayRecommend = (fix: string) => {
      const { version } = read(fix);
      return version !== null && areComparable(version, sample) && lineOf(version) === edition.line;
    };
    return buildTimeline({ scheme, vulnerabilities, unconfirmed, mayRecommend });
  }

  const timelines = new Map<string, Timeline>();

  return {
    locate(given) {
      const isLiteral = literals.size > 0 && literals.has(literalKey(given));
      const { version, note } = isLiteral ? { version: '', note: undefined } : read(given);
      if (version === null) return { timeline: null, note };
      const edition = { line: lineOf(version), excluded: editionExcludedBy(given) };
      const style = hasVersions ? `${styleOf(version)} ${isYear(version)}` : '';
      const name = `${style},${edition.line ?? ''},${edition.excluded ?? ''}`;
      let timeline = timelines.get(name);
      if (!timeline) timelines.set(name, (timeline = timelineOf(version, edition)));
      const segment = timeline.segmentOf(scheme.bound(version) ?? literalKey(given));
      return { timeline, segment, note: joinNotes(note, farBeyond(version)) };
    },
  };
}
