// Loads what a scan is judged by: the policy, VEX documents and a baseline.
import { dirname, join } from 'node:path';
import { FileFault, parseJson, parseYaml, shaped, textOfFile } from '@assay/inventory';
import { API_POLICY, baselineOf, BaselineReport, Policy, vexSchemaFor } from '@assay/policy';
import { describeFault, folderOf, isWithin, type Disk } from './disk.ts';
import type { Terms } from './report/report.ts';
import { rulesOf, upToRepository, type Rules } from './walk.ts';

export const POLICY_FILES = ['assay.yaml', 'assay.yml'] as const;

async function load<Value>(disk: Disk, what: string, path: string, read: (text: string) => Value): Promise<Value> {
  try {
    return read(textOfFile(await disk.readNamed(path)));
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- The description holds the cause's message.
    throw new Error(`Cannot read the ${what} ${describeFault(disk, path, error)}`);
  }
}

/** A folder and those above it, as far as the current folder if it is in there. */
const upToCurrent = (disk: Disk, folder: string): string[] =>
  folder !== disk.current() && isWithin(disk.current(), folder)
    ? [folder, ...upToCurrent(disk, dirname(folder))]
    : [folder];

function policyFor(disk: Disk, path: string): string | undefined {
  const folder = folderOf(disk, path);
  return (upToRepository(disk, folder) ?? upToCurrent(disk, folder))
    .flatMap((above) => POLICY_FILES.map((name) => join(above, name)))
    .find((file) => disk.kindOf(file));
}

/** One folder's exceptions must not accept another's findings, so every path has to lead to the same policy, or to none. */
export function findPolicy(disk: Disk, paths: string[]): string | undefined {
  const found = [...new Set(paths.map((path) => policyFor(disk, path)))];
  if (found.length < 2) return found[0];
  const named = found.map((path) => (path ? disk.shown(path) : 'none')).join(' and ');
  throw new Error(`These paths have different policies: ${named}. Scan them apart, or give --policy`);
}

/** What a policy, in the file at `path`, leaves out of a folder. */
export function excludedBy({ policy }: Terms, path: string | undefined): (folder: string) => Rules[] {
  const patterns = policy.exclude.map((pattern) => pattern.replace(/^\.\//, '/'));
  if (!path || patterns.length === 0) return () => [];
  return (folder) => [rulesOf(isWithin(dirname(path), folder) ? dirname(path) : folder, patterns)];
}

function readPolicy(text: string) {
  const [document = { value: null, lineOf: () => 1 }, second] = parseYaml(text, { typed: true });
  if (second?.value) throw new FileFault('it has more than one YAML document', second.lineOf());
  const policy = shaped(document, Policy);
  return { policy, exceptionLines: policy.exceptions.map((_, at) => document.lineOf('exceptions', at)) };
}

function readVex(text: string) {
  const document = parseJson(text);
  const schema = vexSchemaFor(document.value);
  if (!schema) throw new FileFault('it is neither OpenVEX nor CycloneDX VEX');
  return shaped(document, schema);
}

/** The paths are absolute. */
export async function loadTerms(
  disk: Disk,
  files: { policy?: string; vex?: string[]; baseline?: string },
): Promise<Terms> {
  const { policy, vex = [], baseline } = files;
  const statements = await Promise.all(
    vex.map(async (path) =>
      (await load(disk, 'VEX document', path, readVex)).map((statement) => ({ ...statement, file: disk.shown(path) })),
    ),
  );
  const readBaseline = (text: string) => baselineOf(shaped(parseJson(text), BaselineReport));
  return {
    ...(policy
      ? { ...(await load(disk, 'policy', policy, readPolicy)), policyFile: disk.shown(policy) }
      : { policy: API_POLICY }),
    statements: vex.length > 0 ? statements.flat() : undefined,
    baseline: baseline ? await load(disk, 'baseline', baseline, readBaseline) : undefined,
  };
}
