// pnpm-lock.yaml. From pnpm 11 on, a document for pnpm itself and its plugins may come before the project's.
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { lastLine } from '../../syntax/lines.ts';
import { parseYaml } from '../../syntax/yaml.ts';
import type { Format, Lock } from '../format.ts';
import { isRequired, manifestIn, projectsOf, textOf, wantedBy } from './manifest.ts';
import { standIns } from './missing.ts';
import { readDocument } from './pnpm-document.ts';
import { distrustUnexplained } from './unexplained.ts';

function read(source: Source): Lock {
  const documents = parseYaml(source.text);
  const parts = documents.filter(({ value }) => value !== '' && value !== null).map(readDocument);
  if (parts.length === 0 || (documents.length === 1 && parts[0]?.isForPnpm))
    throw new FileFault("the project's document is missing, so it is cut short", lastLine(source.text));
  const [entries, direct] = [parts.flatMap((part) => part.entries), parts.flatMap((part) => part.direct)];
  distrustUnexplained(entries, direct);

  const workspaces = [...new Map(parts.flatMap(({ importers }) => [...importers]))].filter(
    ([folder]) => folder !== '.',
  );
  const root = manifestIn(source);
  const manifests = workspaces.map(([folder]) => manifestIn(source, folder));
  for (const [at, [folder, line]] of workspaces.entries())
    entries.push({ name: textOf(manifests[at]?.name) ?? folder, origin: 'own', line });

  // A file that is cut before its first dependency looks like that of a project with none.
  const standIn = standIns(entries);
  if (parts.every((part) => part.isForPnpm || part.entries.length === 0) && workspaces.length === 0)
    for (const { name, kind } of wantedBy(root ?? {}).filter(isRequired))
      direct.push({ node: standIn(name, 1), development: kind === 'development' });
  return {
    entries,
    direct: direct.length > 0 ? direct : undefined,
    projects: projectsOf([root, ...manifests]),
    workspaces: workspaces.map(([folder]) => folder),
  };
}

export const PNPM: Format = {
  id: 'pnpm-lock.yaml',
  ecosystem: 'npm',
  fileName: /(?:^|\/)pnpm-lock\.ya?ml$/i,
  marker: /^["']?lockfileVersion["']?:[ \t]+["']?\d/m,
  read,
};
