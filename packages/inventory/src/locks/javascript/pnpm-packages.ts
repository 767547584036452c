// The packages of one document of a pnpm-lock.yaml, and how a dependency refers to one.
import { z } from 'zod';
import { FileFault } from '../../fault.ts';
import { shaped, type Document } from '../../syntax/document.ts';
import type { Entry } from '../format.ts';
import { identify, isVersion, refOf, splitName, type Identity } from './address.ts';
import { Table, textOf } from './manifest.ts';
import { quoted } from './missing.ts';

const Needs = z.object({ dependencies: Table.optional(), optionalDependencies: Table.optional() });
const Package = z.object({
  ...Needs.shape,
  resolution: Table,
  name: z.string().optional(),
  version: z.string().optional(),
  dev: z.string().optional(),
});
const Packages = z.object({
  packages: z.record(z.string(), Package).default({}),
  snapshots: z.record(z.string(), Needs).default({}),
});

export interface Installed {
  entry: Entry;
  needs: z.infer<typeof Needs>;
}

/** From version 6 on, peers and patches follow a key in brackets. */
const bare = (key: string) => (key.endsWith(')') ? key.replace(/\(.*/s, '') : key);

/** Version 5 writes `/name/1.0.0_peers`, 6 `/name@1.0.0(peers)` and 9 `name@1.0.0(peers)`. */
function partsOf(key: string, major: number): [name: string, rest: string] {
  if (major > 6) return splitName(bare(key));
  if (major === 6) return splitName(bare(key).replace(/^\//, ''));
  const slash = key.lastIndexOf('/');
  return [key.slice(0, slash).replace(/^\//, ''), key.slice(slash + 1).replace(/[_(].*/s, '')];
}

function identityOf(key: string, fields: z.infer<typeof Package>, major: number): Identity {
  const [name, written] = partsOf(key, major);
  const { type, tarball } = fields.resolution;
  // A named registry goes before the version, as in `work:1.0.0`.
  const rest = written.replace(/^(?!file:|runtime:)[\w.-]+:(?=\d)/, '');
  const byRange = isVersion(rest) && !rest.endsWith('.tgz');
  const claim = { name: fields.name ?? name, version: fields.version ?? (byRange ? rest : undefined) };
  if (type) return { ...claim, origin: type === 'git' ? 'git' : type === 'directory' ? 'path' : 'url' };
  return identify(claim, textOf(tarball) ?? (rest.includes(':') ? rest : undefined), byRange);
}

/** By key. From version 9 on, what a package needs is in its snapshots, one for each set of peers. */
export function installedIn(document: Document, major: number): Map<string, Installed> {
  const { packages, snapshots } = shaped(document, Packages);
  const listed = new Map(
    Object.entries(packages).map(([key, fields]) => {
      const development = fields.dev === undefined ? undefined : fields.dev === 'true';
      const entry = {
        ...identityOf(key, fields, major),
        ref: refOf(key),
        line: document.lineOf('packages', key),
        development,
      };
      return [key, { entry, needs: fields }];
    }),
  );
  if (major <= 6) return listed;

  const unused = new Map(listed);
  const installed = Object.entries(snapshots).map(([key, needs]): [string, Installed] => {
    const known = listed.get(bare(key));
    if (!known) throw new FileFault(`${quoted(key)} is not in packages`, document.lineOf('snapshots', key));
    unused.delete(bare(key));
    return [key, { entry: { ...known.entry }, needs }];
  });
  for (const [key, { entry }] of unused)
    throw new FileFault(`${quoted(key)} is not in snapshots, so it is cut short or damaged`, entry.line);
  return new Map(installed);
}

/** The keys that a dependency may mean. An alias or an address is a whole key, and anything else a version. */
export function keysOf(name: string, reference: string, major: number): string[] {
  const prefix = major > 6 ? `${name}@` : `/${name}${major === 6 ? '@' : '/'}`;
  return [prefix + reference, reference];
}
