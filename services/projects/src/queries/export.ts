// A project's inventory as CycloneDX.
import { CONTEXT_PROPERTY } from '@assay/api';
import type { Sql } from '@assay/event-store';
import type { Holding } from '../project/events.ts';
import { byLabel } from '../project/identity.ts';

const orNothing = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);
const property = (name: string, value: string | null | undefined) => (value ? [{ name, value }] : []);

/** Only the shortest path to each package is kept, which is no whole graph. So paths are properties, not `dependencies`. */
function entryOf({ id, component: { name, version, purl, context }, locations, unchecked }: Holding) {
  const files = [...new Set(locations.flatMap(({ file }) => file ?? []))];
  const paths = [...new Set(locations.map(({ path }) => path?.join(' > ')))];
  return {
    type: context?.root ? 'application' : 'library',
    'bom-ref': id,
    name,
    version: version || undefined,
    purl: purl ?? undefined,
    cpe: context?.cpes?.[0],
    scope: locations.length > 0 && locations.every(({ development }) => development) ? 'excluded' : undefined,
    evidence: orNothing(files) && { occurrences: files.map((location) => ({ location })) },
    properties: orNothing([
      ...property(CONTEXT_PROPERTY, context && JSON.stringify(context)),
      ...property('assay:unchecked', unchecked),
      ...paths.flatMap((path) => property('assay:path', path)),
    ]),
  };
}

/** No bytes when there is no such project. */
export async function exportProject(sql: Sql, id: string): Promise<Uint8Array> {
  const [[project], rows] = await Promise.all([
    sql.query<{ name: string; commit: string | null; uploaded_at: Date }>(
      'SELECT name, commit, uploaded_at FROM projects WHERE id = $1',
      [id],
    ),
    sql.query<{ holding: string }>('SELECT holding FROM holdings WHERE project_id = $1 AND until IS NULL', [id]),
  ]);
  if (!project) return new Uint8Array();
  const holdings = rows.map(({ holding }) => JSON.parse(holding) as Holding).sort(byLabel);
  const root = holdings.find(({ component }) => component.context?.root);
  return Buffer.from(
    JSON.stringify({
      bomFormat: 'CycloneDX',
      specVersion: '1.6',
      version: 1,
      metadata: {
        timestamp: project.uploaded_at.toISOString(),
        tools: { components: [{ type: 'application', name: 'assay' }] },
        component: root && entryOf(root),
        properties: [...property('assay:project', project.name), ...property('assay:commit', project.commit)],
      },
      components: holdings.filter((holding) => holding !== root).map(entryOf),
    }),
  );
}
