// How OSV names registries and distributions.
import { AnyEcosystem, DistroId, type EcosystemId } from '@assay/api';
import { DISTROS } from '../distros/table.ts';
import { ECOSYSTEMS } from './index.ts';

export const isDistro = (id: string): id is DistroId => Object.hasOwn(DISTROS, id);

/** A record with a value for every registry and distribution. */
export const perAnyEcosystem = <Value>(valueOf: (ecosystem: AnyEcosystem) => Value) =>
  Object.fromEntries(AnyEcosystem.options.map((id) => [id, valueOf(id)])) as Record<AnyEcosystem, Value>;

/** It is also the name of its folder in OSV's bucket. */
export const osvNameOf = (id: EcosystemId | DistroId) => (isDistro(id) ? DISTROS[id] : ECOSYSTEMS[id]).osvName;

const BY_OSV_NAME = new Map(AnyEcosystem.options.map((id) => [osvNameOf(id).toLowerCase(), id]));

/** A release or a repository's address may follow the name, as in `Debian:12`. */
export const ecosystemOfOsv = (name: string) => BY_OSV_NAME.get(name.replace(/:.*/s, '').toLowerCase());

/** The name of the feed that holds one of OSV's folders. */
export const osvFeed = (osvName: string) => `osv-${osvName.toLowerCase().replaceAll(' ', '-')}`;
