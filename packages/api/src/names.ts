import { z } from 'zod';
import { ECOSYSTEM_TITLES } from './ecosystems.ts';

export const MAX_NAME_LENGTH = 256;

const ECOSYSTEM_IDS = Object.keys(ECOSYSTEM_TITLES) as (keyof typeof ECOSYSTEM_TITLES)[];

export const EcosystemId = z.enum(ECOSYSTEM_IDS, `must be ${ECOSYSTEM_IDS.map((id) => `"${id}"`).join(' or ')}`);
export type EcosystemId = z.infer<typeof EcosystemId>;

const CONTROL_CHARACTER = /[\p{Cc}\p{Cs}]/u;

/** A product name, a package name or a version, as it may arrive from outside. */
export const Name = z
  .string({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be a string') })
  .max(MAX_NAME_LENGTH, `must be at most ${MAX_NAME_LENGTH} characters`)
  .refine((text) => text.trim() !== '', 'must not be empty')
  .refine((text) => !CONTROL_CHARACTER.test(text), 'must not contain control characters');

export const Timestamp = z.iso.datetime();

export const CVE_ID = /^CVE-\d{4}-\d{4,19}$/;
