// The audit's checks. Each lists answers that cannot be right, whatever the truth is.
import { BASE_ECOSYSTEMS, type CheckResult } from '@assay/api';
import { findProduct, PRODUCTS, productScheme } from '@assay/domain';
import { keyOf, labelOf, type Asker } from './asker.ts';
import type { FeedRecord, Item } from './listings.ts';

/** The audit is of products, npm and PyPI. */
const asBase = (ecosystem: string | null) => BASE_ECOSYSTEMS.find((id) => id === ecosystem);

export const KINDS = {
  inverted_range: 'An inverted range',
  unreadable_range: 'An unreadable range',
  missing_advisory: 'A live record that is not served',
  listed_but_clear: 'A version that a record lists, and that is called clear',
  fix_still_affected: 'A fixed_version that is still affected by what it fixes',
  safe_not_clean: 'A safe_version that does not check clean',
  kev_not_triggered: 'A KEV entry that no version triggers',
  newest_blocked: "A slug's newest known release, blocked by a flaw with a named fix",
  malware_name_allowed: 'A name known only from malware that is allowed',
};

export interface Fault {
  kind: keyof typeof KINDS;
  /** The same from one run to the next. */
  key: string;
  example: string;
}

const idsIn = (result: CheckResult | undefined) => [...(result?.cve_ids ?? []), ...(result?.advisory_ids ?? [])];

/** A version just below this one, in the same form. */
const below = (version: string) => version.replace(/[1-9]\d*(?=[^1-9]*$)/, (last) => String(Number(last) - 1));

/** Reads every advisory. Besides the faults, it returns what later checks need of them. */
export async function readAdvisories(records: FeedRecord[], { eachAdvisory }: Asker) {
  const faults: Fault[] = [];
  // A malware database's records are most of a registry's feed. Their ids say what they are, so they are not read.
  const malware = new Set(records.map(({ id }) => id).filter((id) => /^(MAL|LWA)-/.test(id)));
  const aliases = new Map<string, string[]>();
  /** Each as a product and a flaw's id. */
  const namedFixes = new Set<string>();
  /** The bounds as the product shows them, the CNAs' among them. */
  const bounds = new Map<string, Item[]>();

  const named = records
    .filter(({ id, subjects, hasCna }) => !malware.has(id) && (hasCna || subjects.length > 0))
    .map(({ id }) => id);
  await eachAdvisory(named, (id, advisory) => {
    if (!advisory) return void faults.push({ kind: 'missing_advisory', key: id, example: id });
    aliases.set(id, advisory.aliases);
    if (advisory.malware) malware.add(id);
    const items: Item[] = [];
    for (const { product, ecosystem, record, ranges } of advisory.affected) {
      const base = asBase(ecosystem);
      if (record !== id || (ecosystem && !base)) continue;
      for (const { range, problem, fixed_version } of ranges) {
        if (problem) faults.push({ kind: `${problem}_range`, key: id, example: `${product} ${range}` });
        if (fixed_version) for (const name of [id, ...advisory.aliases]) namedFixes.add(`${product} ${name}`);
        for (const [, version = ''] of range.matchAll(/[<>=]+(\S+)/g))
          items.push({ product, ecosystem: base, version });
      }
    }
    if (advisory.actively_exploited || items.some(({ product }) => !product.includes(':') && findProduct(product)))
      bounds.set(id, items);
  });
  return { faults, malware, aliases, namedFixes, bounds };
}

type Advisories = Awaited<ReturnType<typeof readAdvisories>>;

export async function listedButClear(
  records: FeedRecord[],
  { malware, aliases }: Advisories,
  asker: Asker,
): Promise<Fault[]> {
  const analysed = new Set(
    records.filter(({ source, subjects }) => source === 'nvd' && subjects.length > 0).map(({ id }) => id),
  );
  // NVD's ranges overrule Bitnami's by design.
  const deciding = records.filter(
    (record) => record.source !== 'bitnami' || !record.aliases.some((id) => analysed.has(id)),
  );
  const listings = deciding.flatMap((record) => record.listings.filter(({ affected }) => affected));
  await asker.ask(listings);

  return listings.flatMap((listing): Fault[] => {
    const result = asker.answerTo(listing);
    const reported = [...idsIn(result), ...(result?.unconfirmed_cve_ids ?? [])];
    const isReported = malware.has(listing.record)
      ? result?.supply_chain?.compromised
      : [listing.record, ...(aliases.get(listing.record) ?? [])].some(
          (id) => reported.includes(id) || result?.note?.includes(id),
        );
    if (!result?.supported || isReported) return [];
    return [{ kind: 'listed_but_clear', key: `${listing.record} ${labelOf(listing)}`, example: listing.version }];
  });
}

/** Follows the advice in every answer so far. Each finding's own fix is followed for the answers that have them. */
export async function badAdvice(asker: Asker): Promise<Fault[]> {
  const advice = [...asker.answers.values()].flatMap((result) => {
    const { product, fixed_version, safe_version, cves, advisories = [] } = result;
    const follow = (kind: Fault['kind'], version: string | null | undefined, fixes?: string[]) =>
      version ? [{ kind, product, version, ecosystem: asBase(result.ecosystem), fixes, from: result.version }] : [];
    return [
      ...follow('fix_still_affected', fixed_version, idsIn(result)),
      ...follow('safe_not_clean', safe_version),
      ...[...(cves ?? []), ...advisories].flatMap(({ id = '', fixed_version: own }) =>
        follow('fix_still_affected', own, [id]),
      ),
    ];
  });
  await asker.ask(advice);

  return advice.flatMap(({ kind, fixes, from, ...item }): Fault[] => {
    const result = asker.answerTo(item);
    const found = new Set(idsIn(result));
    const isAffected = fixes ? fixes.some((id) => found.has(id)) : found.size > 0;
    if (result?.supported && !result.supply_chain?.compromised && !isAffected) return [];
    return [{ kind, key: keyOf(item), example: `advised for ${from}` }];
  });
}

/** For the KEV entries that some record names a product or package for. */
export async function kevNotTriggered(kev: string[], records: FeedRecord[], { bounds }: Advisories, asker: Asker) {
  const listed = new Set(kev);
  const candidates = new Map<string, Item[]>();
  for (const { id, aliases, subjects, listings } of records) {
    const named = [...listings, ...(bounds.get(id) ?? [])];
    const items = [
      ...named.flatMap((item) => [item, { ...item, version: below(item.version) }]),
      ...subjects.map((subject) => ({ ...subject, version: '1.0.0' })),
    ];
    for (const cve of [id, ...aliases].filter((name) => listed.has(name) && items.length > 0))
      candidates.set(cve, [...(candidates.get(cve) ?? []), ...items]);
  }
  await asker.ask([...candidates.values()].flat());
  const triggered = new Set(
    [...asker.answers.values()].flatMap((result) =>
      result.actively_exploited ? idsIn(result).filter((id) => listed.has(id)) : [],
    ),
  );
  const faults = [...candidates]
    .filter(([cve]) => !triggered.has(cve))
    .map(([key, [item]]): Fault => ({ kind: 'kev_not_triggered', key, example: item ? keyOf(item) : '' }));
  return { faults, withoutProduct: listed.size - candidates.size };
}

export async function newestBlocked({ bounds, namedFixes }: Advisories, asker: Asker): Promise<Fault[]> {
  const named = [...bounds.values()].flat().filter(({ ecosystem, version }) => !ecosystem && !version.includes('*'));
  const faults: Fault[] = [];
  for (const { slug, rules } of PRODUCTS) {
    const scheme = productScheme(rules.form?.rewrite);
    const keyed = named
      .filter(({ product }) => product === slug)
      .map((item) => ({ ...item, key: scheme.bound(item.version) ?? '' }));
    await asker.ask(keyed);
    const readable = keyed.filter((item) => asker.answerTo(item)?.supported).sort((a, b) => (a.key < b.key ? -1 : 1));
    const newest = readable.at(-1);
    if (!newest) continue;
    // The oldest and the middle release are asked about for the fixes of their findings.
    await asker.ask([newest, ...[0, readable.length >> 1].flatMap((at) => readable[at] ?? [])], true);
    for (const { cve_id, risk_state, fixed_version } of asker.answerTo(newest)?.cves ?? []) {
      const blocks = risk_state === 'critical' || risk_state === 'high';
      // A finding with a fix above this release shows only that the release is not the newest.
      if (blocks && !fixed_version && namedFixes.has(`${slug} ${cve_id}`))
        faults.push({ kind: 'newest_blocked', key: `${slug} ${cve_id}`, example: newest.version });
    }
  }
  return faults;
}

export async function malwareNamesAllowed(
  records: FeedRecord[],
  { malware }: Advisories,
  popular: Set<string>,
  asker: Asker,
) {
  const ordinary = new Set(records.flatMap(({ id, subjects }) => (malware.has(id) ? [] : subjects.map(labelOf))));
  const items = records
    .flatMap(({ id, subjects }) => (malware.has(id) ? subjects : []))
    .filter((subject) => subject.ecosystem && !ordinary.has(labelOf(subject)) && !popular.has(labelOf(subject)))
    .map((subject) => ({ ...subject, version: '7.31.4096' }));
  await asker.ask(items);
  return items
    .filter((item) => asker.answerTo(item)?.verdict === 'allow')
    .map((item): Fault => ({ kind: 'malware_name_allowed', key: labelOf(item), example: item.version }));
}
