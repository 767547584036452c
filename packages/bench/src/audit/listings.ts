// What the feeds say, read here and not by ingest, so that a record which ingest misreads shows as a difference.
import { join } from 'node:path';
import type { EcosystemId } from '@assay/api';
import { canonicalName, parseCpe, slugsOf } from '@assay/domain';
import { npmHighImpact } from 'npm-high-impact';
import { baseEcosystemOf, feedFiles, textOf, zipTexts, type RawOsv } from '../lib/raw-feeds.ts';

export interface Item {
  product: string;
  version: string;
  ecosystem?: EcosystemId;
}

/** A version that a record names: as affected, or as the first that is not. */
export interface Listing extends Item {
  record: string;
  affected: boolean;
}

export interface FeedRecord {
  id: string;
  aliases: string[];
  source: 'nvd' | 'bitnami' | 'osv';
  listings: Listing[];
  /** It has the CNA's own `affected`, whose products only Assay can name. */
  hasCna?: boolean;
  /** What it names, with or without versions. */
  subjects: Omit<Item, 'version'>[];
}

interface RawCve {
  id: string;
  lastModified: string;
  vulnStatus?: string;
  affected?: unknown;
  configurations?: {
    negate?: boolean;
    nodes?: {
      negate?: boolean;
      cpeMatch?: ({ vulnerable: boolean; criteria: string } & Record<`version${string}`, string | undefined>)[];
    }[];
  }[];
}

function fromNvd({ id, configurations = [], affected }: RawCve): FeedRecord {
  const record: FeedRecord = { id, aliases: [], source: 'nvd', hasCna: Boolean(affected), listings: [], subjects: [] };
  const nodes = configurations.flatMap(({ negate, nodes = [] }) => (negate ? [] : nodes));
  for (const match of nodes.flatMap(({ negate, cpeMatch = [] }) => (negate ? [] : cpeMatch))) {
    const cpe = match.vulnerable ? parseCpe(match.criteria) : null;
    if (!cpe) continue;
    const { product, version, update } = cpe;
    const withUpdate = (text: string | undefined) => (text && update && update !== '-' ? `${text}-${update}` : text);
    const add = (text: string | undefined, affected: boolean) => {
      if (text && text !== '*' && text !== '-')
        record.listings.push({ record: id, product, version: text.replaceAll('\\', ''), affected });
    };
    record.subjects.push({ product });
    if (version !== '*' && version !== '-') add(withUpdate(version), true);
    add(match.versionStartIncluding, true);
    add(withUpdate(match.versionEndIncluding), true);
    add(withUpdate(match.versionEndExcluding), false);
  }
  return record;
}

function fromOsv({ id, aliases, affected = [] }: RawOsv): FeedRecord {
  const record: FeedRecord = { id, aliases: aliases ?? [], source: 'osv', listings: [], subjects: [] };
  for (const { package: named, versions, ranges } of affected) {
    if (!named) continue;
    const ecosystem = baseEcosystemOf(named.ecosystem);
    if (named.ecosystem === 'Bitnami') record.source = 'bitnami';
    const products = ecosystem
      ? [canonicalName(ecosystem, named.name)]
      : slugsOf(`${named.ecosystem}:${named.name}`.toLowerCase());
    const events = (ranges ?? [])
      .filter(({ type }) => type !== 'GIT')
      .flatMap((range) => range.events.flatMap(Object.entries<string>));
    for (const product of products) {
      record.subjects.push({ product, ecosystem });
      for (const [kind, version] of [...events, ...(versions ?? []).map((listed) => ['listed', listed] as const)]) {
        // `1.24.0-0` is no release, but SemVer's way to start below every candidate.
        if (kind !== 'limit' && version !== '0' && !version.endsWith('.0-0'))
          record.listings.push({ record: id, product, ecosystem, version, affected: kind !== 'fixed' });
      }
    }
  }
  return record;
}

/** The newest copy of every live record, KEV's CVEs, and the popular packages as `ecosystem/name`. */
export async function readFeeds(dir: string): Promise<{ records: FeedRecord[]; kev: string[]; popular: Set<string> }> {
  const newest = new Map<string, { modifiedMs: number; record: FeedRecord | undefined }>();
  const keep = (id: string, modified: string, record: FeedRecord | undefined) => {
    const modifiedMs = Date.parse(modified);
    if (modifiedMs > (newest.get(id)?.modifiedMs ?? -Infinity)) newest.set(id, { modifiedMs, record });
  };
  const keepOsv = (text: string) => {
    const raw = JSON.parse(text) as RawOsv & { modified: string };
    keep(`osv ${raw.id}`, raw.modified, raw.withdrawn ? undefined : fromOsv(raw));
  };
  const listIn = <Entry>(path: string) => (JSON.parse(textOf(path)) as { vulnerabilities: Entry[] }).vulnerabilities;
  const kev: string[] = [];
  const popular = new Set(npmHighImpact.map((name) => `npm/${name}`));

  for (const file of feedFiles(dir)) {
    const path = join(dir, file);
    if (file.startsWith('kev/')) kev.push(...listIn<{ cveID: string }>(path).map(({ cveID }) => cveID));
    else if (file.startsWith('names/top-')) {
      const ecosystem = file.includes('npm') ? 'npm' : 'pypi';
      const list = JSON.parse(textOf(path)) as string[] | { rows: { project: string }[] };
      for (const name of Array.isArray(list) ? list : list.rows.map(({ project }) => project))
        popular.add(`${ecosystem}/${canonicalName(ecosystem, name)}`);
    } else if (file.startsWith('nvd/')) {
      for (const { cve } of listIn<{ cve: RawCve }>(path))
        keep(cve.id, cve.lastModified, cve.vulnStatus === 'Rejected' ? undefined : fromNvd(cve));
    } else if (/^(osv\/(npm|pypi|bitnami)|osv-other)\//i.test(file)) {
      if (file.endsWith('.zip')) for await (const text of zipTexts(path)) keepOsv(text);
      else for (const line of textOf(path).split('\n')) if (line.trim()) keepOsv(line);
    }
  }
  return { records: [...newest.values()].flatMap(({ record }) => record ?? []), kev, popular };
}
