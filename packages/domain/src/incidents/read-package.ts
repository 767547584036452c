// Reads `package` as pipelines write it: often copied from a manifest, an address or a command.
import { decodePercents, parsePurl, type EcosystemId } from '@assay/api';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { unquoted } from './read-scope.ts';

/** `name@1.0.0`, `name==1.0.0` or `name 1.0.0`, each with or without extras as in `name[dev]`. */
const REQUIREMENT = /^(@?[^\s@=<>[]+)(?:\[[\w\s,.-]*\])?(?:\s*(?:@|(?=[=<>])|\s(?=v?\d))\s*(\S.*))?$/;
const MAX_LENGTH = 1000;

/** The package's name, and the version or range that was written into it. */
export function readPackage(ecosystem: EcosystemId, given: string): { name: string; version?: string } {
  const text = unquoted(given);
  if (text.length > MAX_LENGTH) return { name: text };
  const purl = parsePurl(text);
  const own = ECOSYSTEMS[ecosystem].purl;
  if (purl) return purl.type === own.type ? { name: own.packageName(purl), version: purl.version } : { name: text };
  const [, name = text, version] = REQUIREMENT.exec(decodePercents(text).replace(/\s*\/\s*/, '/')) ?? [];
  return version === undefined || /^(?:[=<>^~*]|v?\d|latest$)/.test(version) ? { name, version } : { name: text };
}

/** True when no registry would give a package this name, so that no check will ask for it. */
export const isImpossibleName = (name: string) => /[\s,;:"<>=[\]]|.@/.test(name);
