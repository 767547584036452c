// Loads what a scan is judged by: the policy, VEX documents and a baseline.
import { dirname, join } from 'node:path';
import { FileFault, parseJson, parseYaml, shaped, textOfFile } from '@assay/inventory';
import { API_POLICY, baselineOf, BaselineReport, Policy, vexSchemaFor } from '@assay/policy';
import { userPath } from '@assay/terminal';
import type { Terms } from '../report/report.ts';
import { describeFault, folderOf, isWithin, readNamed, shownPath, statOf } from './files.ts';
import { upToRepository } from './walk.ts';

export const POLICY_FILES = ['assay.yaml', 'assay.yml'] as const;

async function load<Value>(what: string, path: string, read: (text: string) => Value): Promise<Value> {
  try {
    return read(textOfFile(await readNamed(path)));
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- The description holds the cause's message.
    throw new Error(`Cannot read the ${what} ${describeFault(path, error)}`);
  }
}

/** A folder and those above it, as far as the current folder if it is in there. */
const upToCurrent = (folder: string): string[] =>
  folder !== userPath('.') && isWithin(userPath('.'), folder) ? [folder, ...upToCurrent(dirname(folder))] : [folder];

function policyFor(path: string): string | undefined {
  const folder = folderOf(path);
  return (upToRepository(folder) ?? upToCurrent(folder))
    .flatMap((above) => POLICY_FILES.map((name) => join(above, name)))
    .find(statOf);
}

/** One folder's exceptions must not accept another's findings, so every path has to lead to the same policy, or to none. */
export function findPolicy(paths: string[]): string | undefined {
  const found = [...new Set(paths.map(policyFor))];
  if (found.length < 2) return found[0];
  const named = found.map((path) => (path ? shownPath(path) : 'none')).join(' and ');
  throw new Error(`These paths have different policies: ${named}. Scan them apart, or give --policy`);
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
export async function loadTerms(files: { policy?: string; vex?: string[]; baseline?: string }): Promise<Terms> {
  const { policy, vex = [], baseline } = files;
  const statements = await Promise.all(
    vex.map(async (path) =>
      (await load('VEX document', path, readVex)).map((statement) => ({ ...statement, file: shownPath(path) })),
    ),
  );
  const readBaseline = (text: string) => baselineOf(shaped(parseJson(text), BaselineReport));
  return {
    ...(policy
      ? { ...(await load('policy', policy, readPolicy)), policyFile: shownPath(policy) }
      : { policy: API_POLICY }),
    statements: vex.length > 0 ? statements.flat() : undefined,
    baseline: baseline ? await load('baseline', baseline, readBaseline) : undefined,
  };
}
