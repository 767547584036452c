// Reads `package` as pipelines write it: often copied from a manifest, an address or a command.
import { decodePercents, isBaseEcosystem, parsePurl, type EcosystemId } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { readCoordinates, type Named } from './coordinates.ts';
import { unquoted } from './read-scope.ts';

/** `name@1.0.0`, `name==1.0.0` or `name 1.0.0`, each with or without extras as in `name[dev]`. */
const REQUIREMENT = /^(@?[^\s@=<>[]+)(?:\[[\w\s,.-]*\])?(?:\s*(?:@|(?=[=<>])|\s(?=v?\d))\s*(\S.*))?$/;
const MAX_LENGTH = 1000;

/** The package's name, and the version or range that was written into it. */
export function readPackage(ecosystem: EcosystemId, given: string): Named {
  const text = unquoted(given);
  if (text.length > MAX_LENGTH) return { name: text };
  const purl = parsePurl(text);
  const own = ECOSYSTEMS[ecosystem].purl;
  if (purl) return purl.type === own.type ? { name: own.packageName(purl), version: purl.version } : { name: text };
  if (!isBaseEcosystem(ecosystem)) return readCoordinates(ecosystem, decodePercents(text));
  const [, name = text, version] = REQUIREMENT.exec(decodePercents(text).replace(/\s*\/\s*/, '/')) ?? [];
  return version === undefined || /^(?:[=<>^~*]|v?\d|latest$)/.test(version) ? { name, version } : { name: text };
}

/** True when the registry would give no package this name, so that no check will ask for it. */
export function isImpossibleName(ecosystem: EcosystemId, name: string): boolean {
  if (isBaseEcosystem(ecosystem)) return /[\s,;:"<>=[\]]|.@/.test(name);
  // What follows the colon is a version, so the group is missing.
  if (/:v?\d+\.\d/.test(name)) return true;
  // Malware imitates names with letters from other alphabets.
  return !ECOSYSTEMS[ecosystem].nameForm.pattern.test(name.replace(/(?!\w)[\p{L}\p{M}\p{N}]/gu, 'x'));
}
