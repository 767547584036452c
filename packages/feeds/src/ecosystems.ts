// Which of OSV's folders are read.
import { AnyEcosystem, isBaseEcosystem } from '@assay/api';
import { DISTROS, ecosystemOfOsv, ECOSYSTEMS, isDistro, osvNameOf } from '@assay/domain';
import { z } from 'zod';

const ALL = AnyEcosystem.options;
/** Its advisories are about products, so it is read whichever ecosystems are chosen. */
const BITNAMI = 'Bitnami';

/** The folders of OSV's bucket that Assay can read. */
export const OSV_FOLDERS = [...ALL.map(osvNameOf), BITNAMI];

/** No check waits for an optional folder. Until it is loaded, only its own ecosystem goes unjudged. */
export function isOptionalFolder(folder: string): boolean {
  const id = ecosystemOfOsv(folder);
  return id !== undefined && !isBaseEcosystem(id);
}

const spellingsOf = (id: AnyEcosystem) => [
  'all',
  id,
  osvNameOf(id).toLowerCase(),
  ...(isDistro(id) ? [...DISTROS[id].purlTypes, ...DISTROS[id].names] : [ECOSYSTEMS[id].purl.type]),
];
const meaningsOf = (word: string) => ALL.filter((id) => spellingsOf(id).includes(word.toLowerCase()));

/** Only commas separate the names, since one holds a space. */
export const EcosystemList = z.string().transform((text, context) => {
  const words = text.split(',').flatMap((word) => word.trim() || []);
  const unknown = words.find((word) => meaningsOf(word).length === 0 && word.toLowerCase() !== BITNAMI.toLowerCase());
  if (unknown === undefined && words.length > 0) return [...new Set(words.flatMap(meaningsOf))];
  context.addIssue(`"${unknown ?? text}" is no ecosystem. Give "all", or some of ${ALL.join(', ')}, between commas`);
  return z.NEVER;
});

/** Without a choice, every folder is imported, and all are fetched but Ubuntu's, whose archive has 800 MB. */
export function chosenFolders(chosen: AnyEcosystem[] | undefined, use: 'import' | 'fetch'): string[] {
  const ids = ALL.filter((id) => chosen?.includes(id) ?? (use === 'import' || id !== 'ubuntu'));
  return [...ids.map(osvNameOf), BITNAMI];
}

/** A mirror need not have an optional folder that nobody asked for by name. */
export const mayBeAbsent = (chosen: AnyEcosystem[] | undefined, folder: string) => !chosen && isOptionalFolder(folder);
