import { ComponentContext, CONTEXT_PROPERTY } from '@assay/api';
import { MAX_CONTEXT_CHARS } from './bounds.ts';
import type { Flattened } from './flatten.ts';
import { isSyft, isSyftProgram, syftSource, trivySource } from './generators.ts';
import { anyObjects, anyTexts, isObject, textOf, type Json } from './json.ts';
import { isDistroPurl, placesByRef, systemFinder, type Edge } from './systems.ts';

/** `tools` was a list before version 1.5. */
const toolsIn = ({ tools }: Json) =>
  anyObjects(isObject(tools) ? tools.components : tools).map(({ name }) => textOf(name));

function edgesOf({ document, components, entries }: Flattened): Edge[] {
  const byRef = placesByRef(components);
  const byEntry = new Map(entries.map((entry, at) => [entry, at]));
  return [
    ...entries.flatMap((entry, at) => anyObjects(entry.components).map((child): Edge => [at, byEntry.get(child)])),
    ...anyObjects(document.dependencies).flatMap(({ ref, dependsOn }) =>
      anyTexts(dependsOn).map((other): Edge => [byRef.get(textOf(ref)), byRef.get(other)]),
    ),
  ];
}

/** The context that a component brought from the document which it was split from. */
function carried(text: string): ComponentContext | undefined {
  if (text === '' || text.length > MAX_CONTEXT_CHARS) return undefined;
  try {
    return ComponentContext.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function cycloneDxContexts(flattened: Flattened): ComponentContext[] {
  const { document, components, entries } = flattened;
  const metadata = isObject(document.metadata) ? document.metadata : {};
  const isSyfts = toolsIn(metadata).some(isSyft);
  const isSystem = (at: number) => entries[at]?.type === 'operating-system';
  const systemsOf = systemFinder(components, isSystem, () => edgesOf(flattened));
  const listsDistroPackages = components.some(({ purl }) => isDistroPurl(purl));

  return entries.map((entry, at) => {
    const purl = components[at]?.purl ?? null;
    const properties = anyObjects(entry.properties);
    const values = (wanted: string) =>
      properties.filter(({ name }) => name === wanted).map(({ value }) => textOf(value));
    const property = (name: string) => values(name)[0] ?? '';
    const bySyft = isSyfts || properties.some(({ name }) => textOf(name).startsWith('syft:'));
    // A system whose packages are listed is judged by those.
    const hasOwnCpe = bySyft
      ? isSyftProgram(property('syft:package:type'), purl)
      : !(isSystem(at) && listsDistroPackages);
    return (
      carried(property(CONTEXT_PROPERTY)) ?? {
        ...(isDistroPurl(purl) && {
          source: trivySource(property) || (bySyft ? syftSource(property, purl) : undefined),
          systems: systemsOf(at),
        }),
        cpes: hasOwnCpe ? [textOf(entry.cpe), ...values('syft:cpe23')] : [],
        root: entry === metadata.component,
      }
    );
  });
}
