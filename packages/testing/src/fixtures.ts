import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { scratchDir } from './paths.ts';
import { zip64 } from './zip64.ts';

export const VECTORS = {
  takeover: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
  outage: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H',
  insider: 'CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:H/I:N/A:N',
  local: 'CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H',
};

type Bounds = Partial<Record<'from' | 'after' | 'fixed' | 'through', string>> & { vulnerable?: boolean };

/** An NVD match. `fields` is the CPE from its vendor on, and the fields left out are `*`. */
export function cpe(fields: string, { from, after, fixed, through, vulnerable = true }: Bounds = {}) {
  const given = fields.split(/(?<!\\):/);
  const criteria = `cpe:2.3:a:${Array.from({ length: 10 }, (_, at) => given[at] ?? '*').join(':')}`;
  return {
    vulnerable,
    criteria,
    versionStartIncluding: from,
    versionStartExcluding: after,
    versionEndExcluding: fixed,
    versionEndIncluding: through,
  };
}

export function nvdCve(
  id: string,
  matches: object[],
  { vector = VECTORS.takeover, text = `A flaw known as ${id}.`, ...more }: Record<string, unknown> = {},
) {
  return {
    cve: {
      id,
      published: '2024-01-02T03:04:05.000',
      lastModified: '2024-06-01T00:00:00.000',
      vulnStatus: 'Analyzed',
      descriptions: [{ lang: 'en', value: text }],
      metrics: { cvssMetricV31: [{ type: 'Primary', cvssData: { vectorString: vector, baseScore: 9.8 } }] },
      configurations:
        matches.length > 0 ? [{ nodes: [{ operator: 'OR', negate: false, cpeMatch: matches }] }] : undefined,
      ...more,
    },
  };
}

export const nvdFile = (vulnerabilities: unknown[]) =>
  JSON.stringify({ totalResults: vulnerabilities.length, format: 'NVD_CVE', vulnerabilities }, null, 1);

export const kevFile = (cves: string[], dateReleased = '2024-06-01T00:00:00.000Z') =>
  JSON.stringify({ dateReleased, count: cves.length, vulnerabilities: cves.map((cveID) => ({ cveID })) });

export const epssFile = (day: string, scores: Record<string, number>) =>
  [
    `#model_version:v1,score_date:${day}T00:00:00+0000`,
    'cve,epss,percentile',
    ...Object.entries(scores).map(([cve, score]) => `${cve},${score},0.5`),
    '',
  ].join('\n');

/** `target` is `npm/name` or `PyPI/name`. Each range is a text such as `introduced 0 fixed 1.2.3`. */
export function osvRecord(
  id: string,
  target: string,
  ranges: string[],
  { versions, ...more }: Record<string, unknown> = {},
) {
  const [ecosystem, ...name] = target.split('/');
  const eventsOf = (range: string) =>
    [...range.matchAll(/(\S+) (\S+)/g)].map(([, kind = '', version]) => ({ [kind]: version }));
  const affected = [
    {
      package: { ecosystem, name: name.join('/') },
      ranges: ranges.map((range) => ({ type: 'ECOSYSTEM', events: eventsOf(range) })),
      versions,
    },
  ];
  return {
    id,
    published: '2024-01-02T00:00:00Z',
    modified: '2024-06-01T00:00:00Z',
    summary: `A flaw known as ${id}`,
    affected,
    ...more,
  };
}

export const malware = (id: string, target: string, versions: string[], more: Record<string, unknown> = {}) =>
  osvRecord(id, target, versions.length > 0 ? [] : ['introduced 0'], {
    summary: `Malicious code in ${target}`,
    versions,
    ...more,
  });

const asText = (record: object | string) => (typeof record === 'string' ? record : JSON.stringify(record));

/** A string stands for an entry's raw content. */
export const zipOf = (records: (object | string)[]) => buffer(zip64(records.map(asText)));

/** Writes a feeds folder. Records become a zip or JSON lines, and text is gzipped, as each file's name says. */
export async function writeFeeds(
  files: Record<string, string | Uint8Array | (object | string)[]>,
  dir = scratchDir(),
): Promise<string> {
  for (const [name, content] of Object.entries(files)) {
    let data = content;
    if (Array.isArray(data)) data = name.endsWith('.zip') ? await zipOf(data) : data.map(asText).join('\n');
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof data === 'string' && name.endsWith('.gz') ? gzipSync(data) : data);
  }
  return dir;
}

export const purlOf = (type: string, name: string, version: string) =>
  `pkg:${type}/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;

export const cycloneDx = (purls: string[], more: object = {}) => ({
  bomFormat: 'CycloneDX',
  specVersion: '1.5',
  components: purls.map((purl, at) => {
    const [, name = purl, version = ''] = /^pkg:[^/]+\/(.+)@(.*)$/.exec(purl) ?? [];
    return {
      type: 'library',
      'bom-ref': `ref-${at}`,
      name: decodeURIComponent(name),
      version: decodeURIComponent(version),
      purl,
    };
  }),
  ...more,
});
