// Pipfile.lock, with every category.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { parseToml } from '../../syntax/toml.ts';
import type { Format, Lock } from '../format.ts';
import { optionalBeside } from '../optional.ts';
import type { Identity } from './address.ts';
import { canonical } from './names.ts';
import { locatedAt, pinnedBy } from './requirement.ts';

const MARKER = /"pipfile-spec"/;

const text = z.string().optional();
const pipenvPackage = z.object({ version: text, git: text, hg: text, svn: text, bzr: text, path: text, file: text });
const category = z.record(z.string(), pipenvPackage);

const pipfileLock = z
  .object({
    _meta: z.object({ 'pipfile-spec': z.coerce.number().max(6, 'is not supported').optional() }).optional(),
    default: category,
    develop: category.default({}),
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
  const manifest = optionalBeside(source, 'Pipfile', (content) => shaped(parseToml(content), pipfile));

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

export const PIPFILE: Format = {
  id: 'Pipfile.lock',
  ecosystem: 'pypi',
  fileName: /(^|\/)Pipfile\.lock$/i,
  marker: MARKER,
  recognises: ({ isJson, text, json }) => isJson && MARKER.test(text) && Object.hasOwn(json().value as object, '_meta'),
  read,
};
