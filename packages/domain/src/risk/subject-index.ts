import type { EcosystemId } from '@assay/api';
import type { Span } from '@assay/contracts';
import type { ProductRules } from '../names/product-table.ts';
import { toInterval, versionsIn, type Interval } from '../ranges/span.ts';
import { learnForms } from '../versions/forms.ts';
import { HIGHEST, LOWEST } from '../versions/key.ts';
import { productScheme, splitVersion } from '../versions/product.ts';
import { PACKAGE_SCHEMES } from '../versions/scheme.ts';
import { groupFindings, type Entry, type Finding, type Signals } from './findings.ts';
import { layOut, type Placed, type Timeline } from './timeline.ts';

export type Location = { timeline: Timeline; segment: number; note?: string } | { timeline: null; note: string };

/** All that is known about one product or package, ready to be asked about any version. */
export interface SubjectIndex {
  locate(version: string): Location;
}

const EVERYTHING: Interval = { low: LOWEST, high: HIGHEST };

const spansOf = (finding: Finding) => finding.entries.flatMap((entry) => entry.spans.map((span) => ({ entry, span })));

function place(spans: Omit<Placed, 'interval'>[], intervalOf: (span: Span) => Interval | null): Placed[] {
  return spans.flatMap(({ entry, span }) => {
    const interval = intervalOf(span);
    return interval ? [{ entry, span, interval }] : [];
  });
}

/** Entries that name no version match everything when the subject has no other kind, and otherwise only as a `*` in KEV. */
const placeUnversioned = (spans: Omit<Placed, 'interval'>[], { exploited }: Finding, hasVersions: boolean) =>
  place(spans, (span) => (!hasVersions || (exploited && span.unversioned === '*') ? EVERYTHING : null));

const PACKAGE_EXAMPLES = {
  npm: 'an exact SemVer version such as 1.2.3',
  pypi: 'an exact PEP 440 version such as 1.2.3',
};

export function buildPackageIndex(
  ecosystem: EcosystemId,
  entries: Entry[],
  signals: Signals,
  incidentFixes: string[] = [],
): SubjectIndex {
  const strict = PACKAGE_SCHEMES[ecosystem];
  // A listed version from before the scheme, such as `2004d`, has no place in the order but still equals itself.
  const literal = (version: string) => `\u{1}${version.trim().toLowerCase()}`;
  const literals = new Set<string>();
  const intervalOf = (span: Span) => {
    if (span.exact === undefined || strict.parse(span.exact) !== null) return toInterval(span, strict);
    const key = literal(span.exact);
    literals.add(key);
    return { low: key, high: `${key}\0` };
  };

  const hasVersions = entries.some(({ spans }) => spans.some((span) => !span.unversioned));
  const unconfirmed: string[] = [];
  const findings = groupFindings(entries, signals).map((finding) => {
    const spans = spansOf(finding);
    let placed = place(spans, intervalOf);
    if (placed.length === 0) placed = placeUnversioned(spans, finding, hasVersions);
    if (placed.length < spans.length && finding.isCve) unconfirmed.push(finding.id);
    return { finding, placed };
  });
  const timeline = layOut({ scheme: strict, findings, unconfirmed, otherFixes: incidentFixes });

  return {
    locate(version) {
      const key = strict.parse(version) ?? (literals.has(literal(version)) ? literal(version) : null);
      if (key === null) return { timeline: null, note: `Give ${PACKAGE_EXAMPLES[ecosystem]}.` };
      return { timeline, segment: timeline.segmentOf(key) };
    },
  };
}

const PAID_EDITION = /[-+.](ee|ent)\b/;
const FREE_EDITION = /[-+.]ce\b/;

/** The editions that a version rules out by its own suffix, as `16.0.1-ce` does. */
const excludedEdition = (version: string) =>
  FREE_EDITION.test(version) ? 'enterprise' : PAID_EDITION.test(version) ? 'community' : undefined;

export function buildProductIndex(rules: ProductRules, entries: Entry[], signals: Signals): SubjectIndex {
  const { rewrite = (version: string) => version, lines = {}, foreignEditions = [] } = rules;
  const scheme = productScheme(rewrite);
  const lineNames = Object.keys(lines);
  const lineOf = (version: string) => lineNames.find((line) => lines[line]?.test(version));
  const prefixOf = (version: string) => splitVersion(rewrite(version))?.prefix;

  const findings = groupFindings(entries, signals)
    .filter((finding) => !finding.nvd?.rejected)
    .map((finding) => {
      const spans = spansOf(finding).filter(({ span }) => !foreignEditions.includes(span.edition ?? ''));
      return { finding, spans, versions: spans.flatMap(({ span }) => versionsIn(span)) };
    });
  const versioned = findings.filter(({ versions }) => versions.length > 0);
  const forms = learnForms(versioned.map(({ versions }) => versions.map(rewrite)));

  function build(prefix: string | undefined, line: string | undefined, excluded: string | undefined): Timeline {
    const comparable = (span: Span) =>
      versionsIn(span).every((version) => prefixOf(version) === prefix) ? toInterval(span, scheme) : null;
    const unconfirmed: string[] = [];

    const laid = findings.map(({ finding, spans }) => {
      const own = spans.filter(({ entry }) => !finding.nvd?.configured || entry.facts.id === finding.id);
      // A line's own bounds replace the general ones, and never apply outside that line.
      const hasLine = line !== undefined && own.some(({ span }) => span.edition === line);
      const fits = ({ span: { edition } }: { span: Span }) =>
        (edition === undefined || edition !== excluded) &&
        (hasLine ? edition === line : !Object.hasOwn(lines, edition ?? ''));
      const relevant = own.filter(fits);

      let placed = place(relevant, comparable);
      if (placed.length > 0) {
        // Overruled sources still count as agreeing or not, so they stay on the timeline as witnesses.
        const witnesses = spans.filter((span) => !own.includes(span));
        return { finding, placed: [...placed, ...place(witnesses, comparable)] };
      }
      placed = placeUnversioned(relevant, finding, versioned.length > 0);
      if (placed.length === 0 && relevant.length > 0) unconfirmed.push(finding.id);
      return { finding, placed };
    });
    return layOut({ scheme, findings: laid, unconfirmed, isCandidate: (version) => lineOf(version) === line });
  }

  const timelines = new Map<string, Timeline>();
  const hint = forms.example
    ? `Give a version in the form of ${forms.example}.`
    : 'Give an exact version such as 1.2.3.';

  return {
    locate(version) {
      const typed = version.trim().toLowerCase();
      const rewritten = rewrite(typed);
      const upstream = forms.upstreamOf(rewritten);
      const key = scheme.parse(upstream);
      if (key === null || !forms.accepts(upstream)) return { timeline: null, note: hint };

      const variant = [
        versioned.length > 0 ? prefixOf(upstream) : '',
        lineOf(upstream),
        excludedEdition(typed),
      ] as const;
      const name = variant.some(Boolean) ? variant.join() : '';
      let timeline = timelines.get(name);
      if (!timeline) timelines.set(name, (timeline = build(...variant)));
      const note =
        upstream === rewritten
          ? undefined
          : `Checked as upstream version ${upstream}. Your distribution may have patched it.`;
      return { timeline, segment: timeline.segmentOf(key), note };
    },
  };
}
