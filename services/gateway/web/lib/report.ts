// The report of a drop as the page has it, and what the page concludes from it.
import type { AnyEcosystem, Severity, Verdict } from '@assay/api';
import type { Report as GateReport } from '@assay/scan';
import { count, counted } from './format.ts';

/** A package, however often it is listed, or something that could not be asked about. */
export interface Entry {
  name: string;
  version: string;
  purl?: string | null;
  ecosystem?: AnyEcosystem | null;
  /** What a distribution builds it from, under which the gate's reports list it. */
  source?: string;
  /** The project's own code is named, but there is nothing in it to judge. */
  verdict: Verdict | 'own';
  malware?: boolean;
  exploited?: boolean;
  /** The highest among its findings, as `cvss` is. */
  severity?: Severity;
  cvss?: number;
  why: string;
  moveTo?: string;
  ids: string[];
  /** One for each time that it is listed. */
  places: string[];
  hasDetails?: boolean;
}

export interface Report extends Pick<GateReport, 'summary' | 'files'> {
  title: string;
  /** When the oldest answer in it was given. */
  at?: string;
  isKept: boolean;
  /** How many packages there are to ask about, and how many of them have no answer. */
  questions: number;
  open: number;
  /** Why the asking ended early. */
  failure?: string;
  /** Worst first. */
  entries: Entry[];
}

export interface Progress {
  title: string;
  done: number;
  total: number;
}

export const EXPORTS = { csv: 'CSV', json: 'JSON', sarif: 'SARIF', md: 'Markdown' };
export type ExportFormat = keyof typeof EXPORTS;

const judgedAs = (verdict: Verdict) => (entry: Entry) => entry.verdict === verdict;

export const FILTERS = [
  { id: 'all', label: 'All', tone: 'plain', holds: () => true },
  { id: 'malware', label: 'Malware', tone: 'bad', holds: ({ malware }: Entry) => malware },
  { id: 'exploited', label: 'Exploited', tone: 'bad', holds: ({ exploited }: Entry) => exploited },
  { id: 'block', label: 'Block', tone: 'bad', holds: judgedAs('block') },
  { id: 'warn', label: 'Warn', tone: 'warn', holds: judgedAs('warn') },
  { id: 'unknown', label: 'Not judged', tone: 'plain', holds: judgedAs('unknown') },
  { id: 'allow', label: 'Allow', tone: 'good', holds: judgedAs('allow') },
] as const;

export const filterNamed = (id: string | null) => FILTERS.find((filter) => filter.id === id) ?? FILTERS[0];

/** Those that hold every word of `text`, in their name, source, version, reasons, advisories or places. */
export function search(entries: Entry[], text: string): Entry[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return entries;
  return entries.filter(({ name, version, purl, source, why, ids, places }) => {
    const all = [`${name}@${version}`, purl, source, why, ...ids, ...places].join(' ').toLowerCase();
    return words.every((word) => all.includes(word));
  });
}

/** The query of a report's address. */
export const reportQuery = (report: string, show = 'all', q = '') =>
  new URLSearchParams({ report, ...(show !== 'all' && { show }), ...(q && { q }) }).toString();

/** The report in a line. It is `allow` only when everything was judged, and on data that is whole and fresh. */
export function outcomeOf({ entries, open, summary }: Report): { verdict: Verdict; text: string } {
  const total = (id: string) => entries.filter(filterNamed(id).holds).length;
  const doubts = [
    total('unknown') > 0 && `${count(total('unknown'))} could not be judged.`,
    summary.dataset && 'The data is only a sample.',
    summary.stale && 'Some of the data is stale.',
  ].filter(Boolean);
  const verdict = (['block', 'warn'] as const).find((each) => total(each) > 0);
  const findings = [
    total('malware') > 0 && `Malware in ${counted(total('malware'), 'package')}.`,
    verdict && `${counted(total(verdict), 'package')} to ${verdict === 'block' ? 'block' : 'look at'}.`,
  ].filter(Boolean);

  if (verdict) return { verdict, text: [...findings, ...doubts].join(' ') };
  if (open > 0 || doubts.length > 0) return { verdict: 'unknown', text: ['This is no pass.', ...doubts].join(' ') };
  if (total('allow') === 0) return { verdict: 'unknown', text: 'There is no package in it to judge.' };
  const but = summary.accepted > 0 ? ', but for what the policy accepts' : '';
  return { verdict: 'allow', text: `No known vulnerability or malware affects these packages${but}.` };
}

/** Why entries were not judged, the commonest reason first. */
export function reasonsIn(entries: Entry[]): [reason: string, times: number][] {
  const times = new Map<string, number>();
  for (const { why } of entries.filter(judgedAs('unknown'))) {
    const [reason = why] = why.split('; ');
    times.set(reason, (times.get(reason) ?? 0) + 1);
  }
  return [...times].sort(([, a], [, b]) => b - a);
}
