import type { Span } from '@assay/contracts';
import type { ProductRules } from '../names/product-table.ts';
import { toInterval, versionsIn } from '../ranges/span.ts';
import { learnForms } from '../versions/forms.ts';
import { productScheme, splitVersion } from '../versions/product.ts';
import { buildTimeline, type Constraint, type Timeline } from './timeline.ts';
import { constraintsOf, parseConstraints, parseUnversioned, type VersionIndex } from './version-index.ts';
import { groupVulnerabilities, type AffectedEntry, type Signals, type Vulnerability } from './vulnerability.ts';

/** What a version's own text says about which constraints apply to it. Each variant has a timeline of its own. */
interface Variant {
  /** The letters before the first digit, such as `r` in `r22`. Versions compare only when they share them. */
  prefix: string | undefined;
  /** The release line, such as Firefox's ESR. */
  line: string | undefined;
  /** The edition that the version's suffix rules out, as `16.0.1-ce` rules out `enterprise`. */
  excludedEdition: string | undefined;
}

const PAID_EDITION = /[-+.](ee|ent)\b/;
const FREE_EDITION = /[-+.]ce\b/;

const editionExcludedBy = (version: string) =>
  FREE_EDITION.test(version) ? 'enterprise' : PAID_EDITION.test(version) ? 'community' : undefined;

/** Where NVD has a configuration for a CVE, other sources' constraints can corroborate a match but not make one. */
const isOverruled = ({ id, nvd }: Vulnerability, { entry }: Constraint) => nvd?.configured && entry.facts.id !== id;

/** A release line's own constraints replace the general ones, and never apply outside that line. */
function applyingTo({ line, excludedEdition }: Variant, constraints: Constraint[], lineNames: string[]): Constraint[] {
  const hasOwn = line !== undefined && constraints.some(({ span }) => span.edition === line);
  return constraints.filter(
    ({ span: { edition } }) =>
      (edition === undefined || edition !== excludedEdition) &&
      (hasOwn ? edition === line : !lineNames.includes(edition ?? '')),
  );
}

export function buildProductIndex(rules: ProductRules, entries: AffectedEntry[], signals: Signals): VersionIndex {
  const { rewrite = (version: string) => version, lines = {}, foreignEditions = [] } = rules;
  const scheme = productScheme(rewrite);
  const lineNames = Object.keys(lines);
  const lineOf = (version: string) => lineNames.find((line) => lines[line]?.test(version));
  const prefixOf = (version: string) => splitVersion(rewrite(version))?.prefix;

  const known = groupVulnerabilities(entries, signals)
    .filter(({ nvd }) => !nvd?.rejected)
    .map((vulnerability) => ({
      vulnerability,
      all: constraintsOf(vulnerability).filter(({ span }) => !foreignEditions.includes(span.edition ?? '')),
    }));
  const namedVersions = known
    .map(({ all }) => all.flatMap(({ span }) => versionsIn(span)).map(rewrite))
    .filter((versions) => versions.length > 0);
  const hasVersions = namedVersions.length > 0;
  const forms = learnForms(namedVersions);

  function timelineOf(variant: Variant): Timeline {
    const intervalOf = (span: Span) =>
      versionsIn(span).every((version) => prefixOf(version) === variant.prefix) ? toInterval(span, scheme) : null;
    const unconfirmed: string[] = [];

    const vulnerabilities = known.map(({ vulnerability, all }) => {
      const deciding = all.filter((constraint) => !isOverruled(vulnerability, constraint));
      const applying = applyingTo(variant, deciding, lineNames);
      const parsed = parseConstraints(applying, intervalOf);
      if (parsed.length > 0) {
        const overruled = all.filter((constraint) => isOverruled(vulnerability, constraint));
        return { vulnerability, constraints: [...parsed, ...parseConstraints(overruled, intervalOf)] };
      }
      const constraints = parseUnversioned(applying, vulnerability, hasVersions);
      if (constraints.length === 0 && applying.length > 0) unconfirmed.push(vulnerability.id);
      return { vulnerability, constraints };
    });
    return buildTimeline({ scheme, vulnerabilities, unconfirmed, mayRecommend: (fix) => lineOf(fix) === variant.line });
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

      const variant: Variant = {
        prefix: hasVersions ? prefixOf(upstream) : '',
        line: lineOf(upstream),
        excludedEdition: editionExcludedBy(typed),
      };
      const name = `${variant.prefix ?? ''},${variant.line ?? ''},${variant.excludedEdition ?? ''}`;
      let timeline = timelines.get(name);
      if (!timeline) timelines.set(name, (timeline = timelineOf(variant)));
      const note =
        upstream === rewritten
          ? undefined
          : `Checked as upstream version ${upstream}. Your distribution may have patched it.`;
      return { timeline, segment: timeline.segmentOf(key), note };
    },
  };
}
