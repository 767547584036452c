// What an SBOM says of how its components depend on each other.
import { placer, type Direct, type Node } from '../graph.ts';
import type { Placement } from '../inventory.ts';
import type { Flattened } from './flatten.ts';
import { anyObjects, anyTexts, textOf, type Json } from './json.ts';
import { relationshipOf } from './spdx-context.ts';

interface Dependency {
  from: string;
  to: string;
  development: boolean;
}

const cycloneDxDependencies = ({ dependencies }: Json): Dependency[] =>
  anyObjects(dependencies).flatMap(({ ref, dependsOn }) =>
    anyTexts(dependsOn).map((to) => ({ from: textOf(ref), to, development: false })),
  );

const spdxDependencies = ({ relationships }: Json): Dependency[] =>
  anyObjects(relationships)
    .map(relationshipOf)
    .flatMap(({ type, from, to }) => {
      if (type === 'DEPENDS_ON') return { from, to, development: false };
      const isInverse = /_DEPENDENCY_OF$|^PREREQUISITE_FOR$/.test(type);
      return isInverse ? { from: to, to: from, development: /^(DEV|TEST)_/.test(type) } : [];
    });

/** From CycloneDX's taxonomy of properties. Generators use the scope `optional` for production dependencies too. */
const DEVELOPMENT_PROPERTY = /^cdx:(npm:package:development|composer:package:isDevRequirement)$/;

const isForDevelopment = ({ scope, properties }: Json) =>
  scope === 'excluded' ||
  anyObjects(properties).some(({ name, value }) => DEVELOPMENT_PROPERTY.test(textOf(name)) && value === 'true');

/** A placement for each component. `root` is the place of the one that the document is about, or -1. */
export function placeComponents({ format, document, components, entries }: Flattened, root: number): Placement[] {
  const nodes = components.map(({ name, version, purl }, at) => ({
    name,
    version,
    needs: [] as Node[],
    development: isForDevelopment(entries[at] ?? {}) || undefined,
    isPackage: purl !== null,
  }));
  const byRef = new Map(components.map(({ ref }, at) => [ref, nodes[at]]));
  const dependencies = (format === 'SPDX' ? spdxDependencies : cycloneDxDependencies)(document).flatMap(
    ({ from, to, development }) => {
      const [user, node] = [byRef.get(from), byRef.get(to)];
      return user && node ? { user, node, development } : [];
    },
  );
  for (const { user, node } of dependencies) user.needs.push(node);

  // Trivy puts a component for each lock file between the root and the direct dependencies.
  const top = nodes[root];
  const groups = new Set([
    top,
    ...dependencies.filter(({ user, node }) => user === top && !node.isPackage).map(({ node }) => node),
  ]);
  const direct = dependencies
    .filter(({ user, node }) => groups.has(user) && !groups.has(node))
    .map(({ node, development }): Direct => ({ node, development: development || node.development }));
  const place = placer(direct.length > 0 ? direct : undefined);
  return nodes.map((node) => {
    if (groups.has(node)) return {};
    const { direct, development, path } = place(node);
    // CycloneDX marks each development component, so one without the mark is not taken for one.
    return { direct: path && direct, development: format === 'SPDX' ? development : node.development, path };
  });
}
