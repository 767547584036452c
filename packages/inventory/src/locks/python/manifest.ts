// What pyproject.toml says that the project asks for.
import { z } from 'zod';
import type { Source } from '../../source.ts';
import { shaped } from '../../syntax/document.ts';
import { parseToml } from '../../syntax/toml.ts';
import { optionalBeside } from '../optional.ts';
import { canonical } from './names.ts';
import { poetryDependencies, wantedByPoetry } from './poetry-dependencies.ts';
import { wantedIn, type Wanted } from './wanted.ts';

export interface Group {
  /** In its canonical spelling. The project's own dependencies are `default`. */
  name: string;
  development: boolean;
  wanted: Wanted[];
}

export interface Manifest {
  project?: { name: string; version?: string };
  groups: Group[];
  /** The canonical names that are left out of the lock: the project's own, and those that PDM is told to exclude. */
  leftOut: Set<string>;
  /** The build works out some of the dependencies, so the groups do not list them all. */
  isPartial: boolean;
}

const [text, texts] = [z.string().optional(), z.array(z.string()).optional()];
// An item that is no string includes another group.
const groups = z.record(z.string(), z.array(z.unknown())).optional();

const pyproject = z.object({
  project: z
    .object({ name: text, version: text, dynamic: texts, dependencies: texts, 'optional-dependencies': groups })
    .optional(),
  'dependency-groups': groups,
  tool: z
    .object({
      pdm: z.object({ 'dev-dependencies': groups, resolution: z.object({ excludes: texts }).optional() }).optional(),
      poetry: z
        .object({
          name: text,
          version: text,
          dependencies: poetryDependencies,
          'dev-dependencies': poetryDependencies,
          group: z.record(z.string(), z.object({ dependencies: poetryDependencies })).optional(),
        })
        .optional(),
    })
    .optional(),
});

const DEPLOYED_WORD =
  /^(default|main|base|prod|production|staging|live|runtime|deploy|deployment|docker|lambda|server|app|api|web|worker)$/;
const TOOLING_WORD = /^(dev|tests?|testing|docs?|lint|typing)$/;

/** Groups are meant for development, but projects also use them for what they deploy, and say so in the name. */
export function isDeployed(group: string): boolean {
  const words = canonical(group).split('-');
  return words.some((word) => DEPLOYED_WORD.test(word)) && !words.some((word) => TOOLING_WORD.test(word));
}

function groupsIn(table: z.output<typeof groups> = {}, development: boolean): Group[] {
  return Object.entries(table).map(([name, items]) => ({
    name: canonical(name),
    development: development && !isDeployed(name),
    wanted: wantedIn(items.filter((item) => typeof item === 'string')),
  }));
}

export function manifestBeside(source: Source): Manifest | undefined {
  const found = optionalBeside(source, 'pyproject.toml', (content) => shaped(parseToml(content), pyproject));
  if (!found) return undefined;
  const { project, tool: { pdm, poetry } = {} } = found;
  const name = project?.name ?? poetry?.name;
  return {
    project: name ? { name, version: project?.version ?? poetry?.version } : undefined,
    leftOut: new Set([name ?? '', ...(pdm?.resolution?.excludes ?? [])].map(canonical)),
    isPartial: !poetry?.dependencies && (project?.dynamic ?? []).some((field) => field.endsWith('dependencies')),
    groups: [
      { name: 'default', development: false, wanted: wantedIn(project?.dependencies) },
      { name: 'default', development: false, wanted: wantedByPoetry(poetry?.dependencies) },
      { name: 'dev', development: true, wanted: wantedByPoetry(poetry?.['dev-dependencies']) },
      ...Object.entries(poetry?.group ?? {}).map(([group, { dependencies }]) => ({
        name: canonical(group),
        development: !isDeployed(group),
        wanted: wantedByPoetry(dependencies),
      })),
      ...groupsIn(project?.['optional-dependencies'], false),
      ...groupsIn(found['dependency-groups'], true),
      ...groupsIn(pdm?.['dev-dependencies'], true),
    ],
  };
}
