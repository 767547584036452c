import { z } from 'zod';
import { DISTRO_TITLES, ECOSYSTEM_TITLES } from './ecosystems.ts';

export const MAX_NAME_LENGTH = 256;

const ECOSYSTEM_IDS = Object.keys(ECOSYSTEM_TITLES) as (keyof typeof ECOSYSTEM_TITLES)[];

const ONE_OF_THEM = `must be one of ${ECOSYSTEM_IDS.map((id) => `"${id}"`).join(', ')}`;

/** A package registry. */
export const EcosystemId = z.enum(ECOSYSTEM_IDS, ONE_OF_THEM);
export type EcosystemId = z.infer<typeof EcosystemId>;

/** A Linux distribution. */
export const DistroId = z.enum(Object.keys(DISTRO_TITLES) as (keyof typeof DISTRO_TITLES)[]);
export type DistroId = z.infer<typeof DistroId>;

export const AnyEcosystem = z.enum([...EcosystemId.options, ...DistroId.options]);
export type AnyEcosystem = z.infer<typeof AnyEcosystem>;

const BY_PURL_TYPE = { golang: 'go', cargo: 'crates.io', gem: 'rubygems', composer: 'packagist' } as const;
type PurlType = keyof typeof BY_PURL_TYPE;

/** A registry as a request names it: by its id, or by its purl type. */
export const EcosystemName = z
  .enum([...ECOSYSTEM_IDS, ...(Object.keys(BY_PURL_TYPE) as PurlType[])], ONE_OF_THEM)
  .transform((name): EcosystemId => (name in BY_PURL_TYPE ? BY_PURL_TYPE[name as PurlType] : (name as EcosystemId)));

export const CONTROL_CHARACTER = /[\p{Cc}\p{Cs}]/u;

/** A product name, a package name or a version, as it may arrive from outside. */
export const Name = z
  .string({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be a string') })
  .max(MAX_NAME_LENGTH, `must be at most ${MAX_NAME_LENGTH} characters`)
  .refine((text) => text.trim() !== '', 'must not be empty')
  .refine((text) => !CONTROL_CHARACTER.test(text), 'must not contain control characters');

export const Timestamp = z.iso.datetime();

export const CVE_ID = /^CVE-\d{4}-\d{4,19}$/;
