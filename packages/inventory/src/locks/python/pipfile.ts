// Pipfile.lock, with every category.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import type { Format, Lock } from '../format.ts';
import type { Identity } from './address.ts';
import { tomlBeside } from './manifest.ts';
import { canonical } from './names.ts';
import { locatedAt, pinnedBy } from './requirement.ts';

const FILE_NAME = /(^|\/)Pipfile\.lock$/i;

const text = z.string().optional();
const pipenvPackage = z.object({ version: text, git: text, hg: text, svn: text, bzr: text, path: text, file: text });
const category = z.record(z.string(), pipenvPackage);

const pipfileLock = z
  .object({
    _meta: z.object({ 'pipfile-spec': z.number().max(6, 'is not supported').optional() }),
    default: category,
    develop: category,
  })
  .catchall(category);

const pipfile = z.record(z.string(), z.unknown());

/** Any other category has the same name in both files, and may or may not be deployed. */
const CATEGORIES = new Map([
  ['default', { section: 'packages', development: false }],
  ['develop', { section: 'dev-packages', development: true }],
]);

function identityOf(name: string, listed: z.output<typeof pipenvPackage>): Identity | undefined {
  const { version, git, hg, svn, bzr, path, file } = listed;
  if (git ?? hg ?? svn ?? bzr) return { name, origin: 'git' };
  const address = file ?? path;
  if (address) return locatedAt(address, name);
  if (!version) return { name, origin: 'no_version' };
  return pinnedBy(name, version === '*' ? '' : version.replace(/^(?=\d)/, '=='));
}

function read(source: Source): Lock {
  const document = source.json();
  const categories = Object.entries(shaped(document, pipfileLock)).filter(([name]) => name !== '_meta');
  const manifest = tomlBeside(source, 'Pipfile', pipfile);

  const entries = (categories as [string, z.output<typeof category>][]).flatMap(([key, packages]) => {
    const { section = key, development } = CATEGORIES.get(key) ?? {};
    const asked = pipfile.safeParse(manifest?.[section]).data;
    const direct = asked && new Set(Object.keys(asked).map(canonical));
    return Object.entries(packages).map(([name, listed]) => {
      const [identity, line] = [identityOf(name, listed), document.lineOf(key, name)];
      if (!identity) throw new FileFault('the version of this package cannot be read', line);
      return { ...identity, line, development, direct: direct?.has(canonical(name)) };
    });
  });
  return { entries };
}

function recognises(source: Source): boolean {
  const isNamed = FILE_NAME.test(source.path);
  if (!source.isJson || !(isNamed || source.text.includes('"pipfile-spec"'))) return false;
  const keys = Object.keys(source.json().value as object);
  return keys.includes('_meta') || (isNamed && (keys.length === 0 || keys.some((key) => CATEGORIES.has(key))));
}

export const PIPFILE: Format = {
  id: 'Pipfile.lock',
  ecosystem: 'pypi',
  fileName: FILE_NAME,
  marker: /"pipfile-spec"/,
  recognises,
  read,
};
