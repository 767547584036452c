// `assay exposure`: which projects hold a package, or ever did.
import { ADVISORY_ID, type Exposure } from '@assay/api';
import { words } from '@assay/scan';
import { show, table } from '@assay/terminal';
import { printable } from '@assay/text';
import type { Command } from 'commander';
import { isPurl } from './check.ts';
import { connect } from './server.ts';

function describe({ projects, note, complete_since }: Exposure): string {
  const holders = new Set(projects.filter(({ until }) => until === null).map(({ project }) => project));
  const former = new Set(projects.map(({ project }) => project).filter((project) => !holders.has(project)));
  const rows = projects.map(({ project, purl, since, until, uncertain }) => [
    project,
    uncertain ? `${purl} (may be)` : purl,
    since,
    until ?? 'still held',
  ]);
  return [
    rows.length > 0
      ? `${table(['PROJECT', 'PACKAGE', 'SINCE', 'UNTIL'], rows)}\n\nHeld by ${words.counted(holders.size, 'project')} now, and by ${former.size} more in the past.`
      : 'No stored project holds it, or has held it.',
    ...(note ? [printable(note)] : []),
    ...(complete_since ? [`Some inventories from before ${complete_since} are no longer kept.`] : []),
  ].join('\n');
}

export async function exposureCommand(given: string, _options: object, command: Command): Promise<void> {
  const sought = given.trim();
  if (!isPurl(sought) && !(ADVISORY_ID.test(sought) && /\d|^GHSA-/i.test(sought)))
    throw new Error('Give a package URL such as pkg:npm/debug@4.4.2, or an advisory id such as CVE-2021-44228');
  const query = isPurl(sought) ? { purl: sought } : { advisory: sought };
  const client = connect();
  const all = await client.call('getExposure', { query });
  while (all.next_cursor !== null) {
    const { projects, next_cursor } = await client.call('getExposure', {
      query: { ...query, cursor: all.next_cursor },
    });
    Object.assign(all, { projects: all.projects.concat(projects), next_cursor });
  }
  show(command, all, describe);
}
