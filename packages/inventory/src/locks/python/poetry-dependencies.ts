// Poetry's table of dependencies, which is the same in its lock file and in pyproject.toml.
import { z } from 'zod';
import type { Wanted } from './wanted.ts';

const constraint = z.union([
  z.string(),
  z.object({
    extras: z.array(z.string()).optional(),
    optional: z.boolean().optional(),
    markers: z.string().optional(),
    python: z.string().optional(),
    platform: z.string().optional(),
  }),
]);

export const poetryDependencies = z.record(z.string(), z.union([constraint, z.array(constraint)])).optional();

export function wantedByPoetry(table: z.output<typeof poetryDependencies> = {}): (Wanted & { isOptional: boolean })[] {
  return Object.entries(table).flatMap(([name, constraints]) =>
    (name === 'python' ? [] : [constraints].flat()).map((one) => {
      const { extras, optional = false, markers, python, platform } = typeof one === 'string' ? {} : one;
      return { name, extras, isOptional: optional, isConditional: Boolean(optional || markers || python || platform) };
    }),
  );
}
