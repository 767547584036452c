import { EcosystemId, type AdvisoryRecord } from '@assay/api';
import type { Advisory, Span } from '@assay/contracts';
import { splitRelease } from '../distros/releases.ts';
import { DISTROS } from '../distros/table.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { isDistro } from '../ecosystems/osv-names.ts';
import { splitSubject } from '../names/packages.ts';
import { productsOf, type Product } from '../names/products.ts';
import { describeSpan, toInterval, withUpdate } from '../ranges/span.ts';
import { productScheme } from '../versions/product.ts';
import type { Scheme } from '../versions/scheme.ts';
import { describeFlaw, platformConditions } from './details.ts';
import { cvesOf, idsOf, isErratum, toVulnerability, type AffectedEntry, type Signals } from './vulnerability.ts';

const MAX_REFERENCES = 30;

export type StoredAdvisory = Omit<Advisory, 'kind' | 'facts'> & Pick<AffectedEntry, 'facts'>;

function toRange(span: Span, scheme: Scheme): AdvisoryRecord['affected'][number]['ranges'][number] {
  const interval = toInterval(span, scheme);
  const problem = interval ? interval.low >= interval.high && 'inverted' : !span.unversioned && 'unreadable';
  return {
    range: describeSpan(span),
    fixed_version: span.fixed === undefined ? null : withUpdate(span.fixed, span),
    conditions: platformConditions([span]),
    problem: problem || null,
  };
}

function affectedBy({ facts, affected, malicious = [] }: StoredAdvisory): AdvisoryRecord['affected'] {
  const from = { source: facts.source, record: facts.id };
  return [...affected, ...malicious].flatMap(({ subject, spans }): AdvisoryRecord['affected'] => {
    const [kind, name] = splitSubject(subject);
    const ecosystem = EcosystemId.options.find((id) => id === kind);
    if (ecosystem)
      return [
        { product: name, ecosystem, ...from, ranges: spans.map((span) => toRange(span, ECOSYSTEMS[ecosystem].scheme)) },
      ];
    if (isDistro(kind)) {
      const [release, product] = splitRelease(name);
      return [
        {
          product,
          ecosystem: kind,
          release,
          ...from,
          ranges: spans.map((span) => toRange(span, DISTROS[kind].scheme)),
        },
      ];
    }
    return productsOf(subject).map(({ slug, rules: { form = {} } }: Product) => {
      const scheme = productScheme(form.rewrite);
      return {
        product: slug,
        ecosystem: null,
        ...from,
        ranges: spans.map((span) => toRange(form.respan?.(span) ?? span, scheme)),
      };
    });
  });
}

/** One flaw as all its live records describe it. `records` are not empty, and start with the one that leads. */
export function describeAdvisory(
  id: string,
  records: StoredAdvisory[],
  signals: Omit<Signals, 'nvd'>,
): Omit<AdvisoryRecord, 'last_checked_at'> {
  const entries = records.map(({ facts }) => ({ facts, spans: [] }));
  const vulnerability = toVulnerability(id, entries, { ...signals, nvd: () => undefined });
  const isVulnerability = records.some(({ malicious }) => !malicious);
  const flaw = describeFlaw(vulnerability);
  // They fix the flaw, and `affected` names them.
  const errata = new Set(records.flatMap(({ facts }) => (isErratum(facts) ? facts.id : [])));
  return {
    ...flaw,
    aliases: flaw.aliases.filter((alias) => !errata.has(alias)),
    description: records.map(({ details, description }) => details ?? description).find(Boolean) ?? '',
    cvss_vector: vulnerability.cvss?.vector ?? null,
    risk_state: isVulnerability ? flaw.risk_state : 'none',
    cve_ids: vulnerability.isCve
      ? [id]
      : [
          ...new Set(records.filter(({ facts }) => idsOf(facts).includes(id)).flatMap(({ facts }) => cvesOf(facts))),
        ].sort(),
    malware: records.some(({ facts }) => facts.malware),
    references: [...new Set(records.flatMap(({ references }) => references ?? []))].slice(0, MAX_REFERENCES),
    affected: records.flatMap(affectedBy),
    source_published_at: records.flatMap(({ published }) => published ?? []).sort()[0] ?? null,
  };
}
