// The ids of projects and holdings, and the keys under which holdings are indexed.
import { hash } from 'node:crypto';
import type { OfProject } from '@assay/contracts';
import { identitiesOf, planAll, purlOfPlan, watchedKeys } from '@assay/domain';
import type { Location, Upload } from '@assay/policy';
import type { Holding } from './events.ts';

/** It comes from the account, so no name leads to another account's project. */
export const projectId = ({ account_id, name }: OfProject) =>
  hash('sha256', JSON.stringify([account_id, name.toLowerCase()])).replace(
    /^(.{8})(.{4})(.{4})(.{4})(.{12}).*/,
    '$1-$2-$3-$4-$5',
  );

const holdingId = (parts: unknown[]) => hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 16);

export const labelOf = ({ purl, component: { name, version } }: Holding) =>
  purl ?? (version ? `${name}@${version}` : name);

export function byLabel(a: Holding, b: Holding): number {
  const [first, second] = [`${labelOf(a)} ${a.id}`, `${labelOf(b)} ${b.id}`];
  return Number(first > second) - Number(first < second);
}

function holdingOf({ locations, context, ...named }: Upload['components'][number]): Holding {
  // Some generators make up new references each time.
  const component = {
    ...named,
    ref: null,
    context: context?.owner ? { ...context, owner: { ...context.owner, ref: null } } : context,
  };
  const plan = planAll(component);
  const purl = purlOfPlan(plan);
  const id = holdingId([purl ?? named.name, plan.row.version, plan.question, plan.owner?.question]);
  return { id, purl, component, locations };
}

const distinct = (locations: Location[]) => [
  ...new Map(locations.map((each) => [JSON.stringify(each), each])).values(),
];

/** A component that an upload repeats is held once. */
export function holdingsOf({ components, unchecked }: Pick<Upload, 'components' | 'unchecked'>): Holding[] {
  const skipped = unchecked.map(({ name, reason, locations }): Holding => {
    const component = { ref: null, purl: null, name, version: '' };
    return { id: holdingId([name, reason]), purl: null, component, locations, unchecked: reason };
  });
  const byId = new Map<string, Holding>();
  for (const holding of [...components.map(holdingOf), ...skipped]) {
    const first = byId.get(holding.id);
    if (first) for (const location of holding.locations) first.locations.push(location);
    else byId.set(holding.id, { ...holding, locations: [...holding.locations] });
  }
  return [...byId.values()].map((holding) => ({ ...holding, locations: distinct(holding.locations) }));
}

/** The index holds hashes. Two keys that share one only cost a needless look at a holding. */
export const hashKey = (key: string) => parseInt(hash('sha1', key).slice(0, 12), 16);

/** What a holding is, and every subject whose records can change its answer. */
export function keysOf({ component }: Holding): number[] {
  const { question, owner } = planAll(component);
  const watched = [question, owner?.question].flatMap((each) => (each ? watchedKeys(each) : []));
  return [...new Set([...identitiesOf(component).map(({ key }) => key), ...watched])].map(hashKey);
}
