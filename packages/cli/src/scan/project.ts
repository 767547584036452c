// `assay scan --project`: the request that checks the packages also stores them.
import { spawnSync } from 'node:child_process';
import { Commit, ProjectName, type ProjectSummary, type SbomRow, type ScanUpload } from '@assay/api';
import type { Placement } from '@assay/inventory';
import { folderOf, type Collected, type Plan, type Terms } from '@assay/scan';
import { InvalidArgumentError } from 'commander';
import type { z } from 'zod';
import { connect } from '../server.ts';
import { DISK } from './disk.ts';

const optionOf = (schema: z.ZodType<string>) => (text: string) => {
  const { data, error } = schema.safeParse(text);
  if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message}.`);
  return data;
};
export const [projectOption, commitOption] = [optionOf(ProjectName), optionOf(Commit)];

/** What is checked out where a path lies. A CI job's image may have no git, and then its variables tell. */
export function commitAt(path: string): string | undefined {
  const git = spawnSync('git', ['rev-parse', '--verify', '--quiet', 'HEAD'], {
    cwd: folderOf(DISK, path),
    encoding: 'utf8',
    timeout: 10_000,
  });
  const { GITHUB_SHA, CI_COMMIT_SHA } = process.env;
  return git.status === 0 ? git.stdout.trim() : GITHUB_SHA || CI_COMMIT_SHA || undefined;
}

/** Line numbers move with every edit, so they are not stored. */
const locationOf = ({ file, direct, development, path }: Placement) => ({ file, direct, development, path });

function uploadOf({ questions, unasked }: Plan, { files }: Collected, { policy, statements = [] }: Terms): ScanUpload {
  const withVex = statements.length > 0;
  return {
    components: questions.map(({ component: { purl, name, version, context }, places }) => ({
      ...{ purl, name, version, context },
      locations: places.map((place) => ({ ...locationOf(place), ref: (withVex && place.ref) || undefined })),
    })),
    unchecked: unasked
      .filter(({ kind }) => kind !== 'own')
      .map(({ name, reason, ...place }) => ({ name, reason, locations: [locationOf(place)] })),
    files: files.map(({ path, inventory: { format, projects, serial } }) => ({
      ...{ path: DISK.shown(path), format },
      ...(withVex ? { projects, serial } : { projects: [] }),
    })),
    policy,
    vex: statements,
  };
}

export async function storeScan(
  { name, commit }: { name: string; commit: string | undefined },
  ...scanned: Parameters<typeof uploadOf>
): Promise<{ project: ProjectSummary; results: SbomRow[] }> {
  const upload = JSON.stringify({ ...uploadOf(...scanned), commit });
  const stored = await connect().call('putProjectScan', { params: { name }, upload });
  const [{ questions }] = scanned;
  if (stored.results.length !== questions.length)
    throw new Error(`The server answered with ${stored.results.length} rows for ${questions.length} packages`);
  return stored;
}
