// A system or an owner is repeated for many components, so a context must be small however large its document is.
import { MAX_NAME_LENGTH, MAX_PURL_LENGTH, type ComponentContext, type System } from '@assay/api';

export const MAX_SYSTEMS = 8;
const MAX_SYSTEM_CHARS = 64;
const MAX_IDENTIFIERS = 16;
/** More than any context within these bounds takes as JSON. */
export const MAX_CONTEXT_CHARS = 512 * 1024;

const orNothing = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);
const cut = (text: string) => text.slice(0, MAX_NAME_LENGTH);

const identifiers = (list: string[] = []) =>
  orNothing(list.filter((text) => text !== '' && text.length <= MAX_PURL_LENGTH).slice(0, MAX_IDENTIFIERS));

const shortened = ({ name, version }: System) => ({
  name: name.slice(0, MAX_SYSTEM_CHARS),
  version: version.slice(0, MAX_SYSTEM_CHARS),
});

const origin = ({ source, systems = [] }: ComponentContext) => ({
  source: source && source.length <= MAX_NAME_LENGTH ? source : undefined,
  systems: systems.length > MAX_SYSTEMS ? undefined : orNothing(systems.map(shortened)),
});

function boundedOwner({ owner }: ComponentContext): ComponentContext['owner'] {
  if (!owner || owner.purl.length > MAX_PURL_LENGTH || owner.version.length > MAX_NAME_LENGTH) return undefined;
  return { ...owner, ref: owner.ref && cut(owner.ref), name: cut(owner.name), context: origin(owner.context) };
}

/** The context without what is empty or too long to be real. Undefined when nothing is left. */
export function bounded(context: ComponentContext): ComponentContext | undefined {
  const kept = {
    ...origin(context),
    otherPurls: identifiers(context.otherPurls),
    cpes: identifiers(context.cpes),
    root: context.root || undefined,
    owner: boundedOwner(context),
  };
  return Object.values(kept).some(Boolean) ? kept : undefined;
}
