import type { ComponentContext } from '@assay/api';
import { locatorsOf, PURL_REFERENCE, type Flattened } from './flatten.ts';
import { isSyft, isSyftProgram, ownSource, sourceText } from './generators.ts';
import { anyObjects, anyTexts, isObject, textOf, type Json } from './json.ts';
import { isDistroPurl, placesByRef, systemFinder, type Edge } from './systems.ts';

const CPE_REFERENCE = /(^|[/#])cpe2[23]Type$/;
/** Trivy's words. */
const BUILT_FROM = /^built package from: (\S+)(?: (\S+))?/;
/** Syft's words, on a relationship of the type OTHER. */
const OWNERSHIP = /^ownership-by-file-overlap/;
const INVERSES = new Map([
  ['DESCRIBED_BY', 'DESCRIBES'],
  ['CONTAINED_BY', 'CONTAINS'],
  ['DEPENDENCY_OF', 'DEPENDS_ON'],
]);

type Relationship = Record<'type' | 'from' | 'to' | 'comment', string>;

/** One of an inverse type is turned around. */
export function relationshipOf({ spdxElementId, relationshipType, relatedSpdxElement, comment }: Json): Relationship {
  const [from, type, to] = [textOf(spdxElementId), textOf(relationshipType), textOf(relatedSpdxElement)];
  const inverse = INVERSES.get(type);
  return { comment: textOf(comment), ...(inverse ? { type: inverse, from: to, to: from } : { type, from, to }) };
}

/** Some generators have a document describe every package that it lists, and then none is the root. */
function rootOf({ document, components }: Flattened, relationships: Relationship[]): string | undefined {
  const id = textOf(document.SPDXID) || 'SPDXRef-DOCUMENT';
  const related = relationships.filter(({ type, from }) => type === 'DESCRIBES' && from === id).map(({ to }) => to);
  const [only, ...others] = new Set([...anyTexts(document.documentDescribes), ...related]);
  const bearers = components.filter(({ ref }) => ref === only).length;
  return others.length === 0 && bearers === 1 && components.length > 1 ? only : undefined;
}

/** SPDX 2.2 has no field for the purpose, and Trivy then says it in the id. */
const isSystem = ({ primaryPackagePurpose, SPDXID }: Json) =>
  /^operating[-_]system$/i.test(textOf(primaryPackagePurpose)) || textOf(SPDXID).startsWith('SPDXRef-OperatingSystem-');

export function spdxContexts(flattened: Flattened): ComponentContext[] {
  const { document, components, entries } = flattened;
  const relationships = anyObjects(document.relationships).map(relationshipOf);
  const places = placesByRef(components);
  const edges = () =>
    relationships
      .filter(({ type }) => type === 'CONTAINS' || type === 'DEPENDS_ON')
      .map(({ from, to }): Edge => [places.get(from), places.get(to)]);
  const systemsOf = systemFinder(components, (at) => isSystem(entries[at] ?? {}), edges);
  const bySyft = isObject(document.creationInfo) && anyTexts(document.creationInfo.creators).some(isSyft);
  const root = rootOf(flattened, relationships);

  const purls = entries.map((entry) => locatorsOf(entry, PURL_REFERENCE));
  const distroPurls = purls.map((list) => list.find(isDistroPurl));
  const listsDistroPackages = distroPurls.some(Boolean);

  const contexts = entries.map((entry, at): ComponentContext => {
    const [id, distroPurl, [purl = null, ...otherPurls] = []] = [textOf(entry.SPDXID), distroPurls[at], purls[at]];
    const [, source, sourceVersion] = BUILT_FROM.exec(textOf(entry.sourceInfo)) ?? [];
    // A system whose packages are listed is judged by those.
    const hasOwnCpe = bySyft
      ? isSyftProgram(/^SPDXRef-Package-([a-z]+)-/.exec(id)?.[1] ?? '', purl)
      : !(isSystem(entry) && listsDistroPackages);
    return {
      ...(distroPurl && {
        source: sourceText(source, sourceVersion) ?? (bySyft ? ownSource(distroPurl) : undefined),
        systems: systemsOf(at),
      }),
      otherPurls,
      cpes: hasOwnCpe ? locatorsOf(entry, CPE_REFERENCE) : [],
      root: id === root,
    };
  });

  for (const { type, from, to, comment } of relationships) {
    if (type !== 'OTHER' || !OWNERSHIP.test(comment)) continue;
    const [ownerAt, ownedAt] = [places.get(from) ?? -1, places.get(to) ?? -1];
    const [owner, purl, owned] = [components[ownerAt], distroPurls[ownerAt], contexts[ownedAt]];
    if (!owner || !purl || !owned || distroPurls[ownedAt]) continue;
    const { source, systems } = contexts[ownerAt] ?? {};
    owned.owner ??= { ...owner, purl, context: { source, systems } };
  }
  return contexts;
}
