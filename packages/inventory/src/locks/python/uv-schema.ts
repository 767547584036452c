// The parts of uv.lock that are read.
import { z } from 'zod';
import { formatVersion } from '../../syntax/document.ts';

const text = z.string().optional();

const dependencies = z.array(
  z.object({
    name: z.string(),
    version: text,
    marker: text,
    extra: z.array(z.string()).optional(),
    // The spelling in `manifest`.
    extras: z.array(z.string()).optional(),
  }),
);
const groups = z.record(z.string(), dependencies).optional();

interface File {
  url?: string;
  path?: string;
}
const isFile = (file: File | undefined) =>
  typeof file === 'object' && typeof (file.url ?? file.path ?? '') === 'string';
// Wheels make up most of a lock, and a schema for each would cost nearly as much as parsing them.
const wheels = z.custom<File[]>((list) => Array.isArray(list) && list.every(isFile), 'must be a list of files');

const uvPackage = z.object({
  name: z.string().min(1),
  version: text,
  source: z.object({
    registry: text,
    git: text,
    url: text,
    path: text,
    directory: text,
    editable: text,
    virtual: text,
  }),
  dependencies: dependencies.optional(),
  'optional-dependencies': groups,
  'dev-dependencies': groups,
  'dependency-groups': groups,
  sdist: z.object({ url: text, path: text }).optional(),
  wheels: wheels.optional(),
  metadata: z.object({}).optional(),
});

export const uvLock = z.object({
  version: formatVersion(1),
  manifest: z
    .object({
      members: z.array(z.string()).optional(),
      requirements: dependencies.optional(),
      'dependency-groups': groups,
    })
    .optional(),
  package: z.array(uvPackage).optional(),
  // The earliest name for `package`.
  distribution: z.array(uvPackage).optional(),
});

export type UvPackage = z.output<typeof uvPackage>;
export type UvDependency = z.output<typeof dependencies>[number];
