// What a team writes in assay.yaml.
import { ADVISORY_ID, readTime } from '@assay/api';
import { z } from 'zod';

const Text = z.string().trim().min(1, 'must not be empty').max(2000, 'must be at most 2,000 characters');
const Score = z.number().min(0, 'must be from 0 to 10').max(10, 'must be from 0 to 10');
const Probability = z.number().min(0, 'must be from 0 to 1').max(1, 'must be from 0 to 1');

/** The ids of the findings that are no advisory. */
export const OWN_IDS = { malware: 'malware', look_alike: 'look-alike', doubtful: 'doubtful' } as const;

const isId = (id: string) => id === '*' || ADVISORY_ID.test(id) || Object.values<string>(OWN_IDS).includes(id);

const DAY_MS = 86_400_000;

/** The first moment at which an exception no longer holds. A date holds to the end of its day, in UTC. */
export function endOf(expires: string): number {
  const time = readTime(expires);
  if (!time) return NaN;
  return time.exact || expires.includes(':') ? time.ms : time.ms + DAY_MS;
}

const Expiry = z
  .preprocess((given) => (typeof given === 'number' ? String(given) : given), z.string())
  .refine((text) => endOf(text) > 0, 'must be a date with one reading, before the year 2200. Write it as YYYY-MM-DD')
  .describe('The last day on which it holds, such as 2031-03-01.');

export const Exception = z
  .strictObject({
    id: Text.refine(isId, 'must be one id, such as CVE-2021-44228 or GHSA-jfh8-c2jp-5v3q, or "*"').describe(
      'Any id of the flaw, or "*" for every vulnerability of the package.',
    ),
    package: Text.optional().describe('Its name, in which * stands for any text. Without it, any package.'),
    version: z
      .string({ error: 'must be in quotes, or YAML reads 1.10 as 1.1' })
      .trim()
      .optional()
      .describe('One exact version. Without it, any version.'),
    reason: Text.describe('Why the finding is accepted.'),
    expires: Expiry,
    justification: z
      .enum([
        'component_not_present',
        'vulnerable_code_not_present',
        'vulnerable_code_not_in_execute_path',
        'vulnerable_code_cannot_be_controlled_by_adversary',
        'inline_mitigations_already_exist',
      ])
      .optional()
      .describe('Written to OpenVEX.'),
  })
  .refine(({ id, package: name, version }) => id !== OWN_IDS.malware || (version && name && !name.includes('*')), {
    error: 'must name one package and one version to accept malware',
  });
export type Exception = z.infer<typeof Exception>;

const THRESHOLDS = {
  exposure: z.strictObject({
    risk_state: z
      .enum(['critical', 'high', 'elevated', 'low'])
      .default('high')
      .describe('For exposure: this risk state or a worse one blocks.'),
  }),
  severity: z.strictObject({
    cvss: Score.default(9).describe('For severity: this CVSS score or more blocks.'),
    cvss_with_epss: Score.default(7).describe('For severity: this CVSS score or more blocks, at `epss` or more.'),
    epss: Probability.default(0.1).describe('For severity: the EPSS probability that goes with `cvss_with_epss`.'),
    kev: z.boolean().default(true).describe('For severity: a flaw that is exploited in the wild always blocks.'),
    unfixed: z.boolean().default(false).describe('For severity: scores block where there is no fix, too.'),
    development: z.boolean().default(false).describe('For severity: scores block in development dependencies, too.'),
  }),
};

/** A key with nothing after it is null in YAML. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const forPreset = <Preset extends keyof typeof THRESHOLDS>(preset: Preset) =>
  z.strictObject({
    $schema: z.string().optional(),
    preset: z.literal(preset),
    thresholds: z.strictObject(THRESHOLDS[preset].shape as (typeof THRESHOLDS)[Preset]['shape'], {
      error: ({ code }) => (code === 'unrecognized_keys' ? `is not a known key of the ${preset} preset` : undefined),
    }),
    exceptions: listOf(Exception),
    exclude: listOf(Text).describe('Paths that a scan of a folder leaves out, written as in .gitignore.'),
  });

const [Exposure, Severity] = [forPreset('exposure'), forPreset('severity')];

const isMapping = (given: unknown): given is Record<string, unknown> | null =>
  typeof given === 'object' && !Array.isArray(given);

/** As people type them: a word in any letter case, and a number in quotes. */
const asTyped = (given: unknown) =>
  typeof given !== 'string' ? given : /^\s*[\d.]+\s*$/.test(given) ? Number(given) : given.trim().toLowerCase();

function tidied(given: unknown): unknown {
  if (!isMapping(given)) return given;
  const { preset = 'exposure', thresholds = null } = given ?? {};
  return {
    ...given,
    preset: asTyped(preset),
    thresholds: isMapping(thresholds)
      ? Object.fromEntries(Object.entries(thresholds ?? {}).map(([key, value]) => [key, asTyped(value)]))
      : thresholds,
  };
}

export const Policy = z.preprocess(
  tidied,
  z.discriminatedUnion('preset', [Exposure, Severity], {
    error: ({ code }) => (code === 'invalid_union' ? 'must be exposure or severity' : undefined),
  }),
);
export type Policy = z.infer<typeof Policy>;

/** Under this policy a verdict is the API's. */
export const API_POLICY: Policy = {
  preset: 'exposure',
  thresholds: { risk_state: 'high' },
  exceptions: [],
  exclude: [],
};

/** For editors. It has one shape for both presets, which completes better than a choice of two. */
export function policyJsonSchema(): object {
  const either = Severity.extend({
    preset: z
      .enum(['exposure', 'severity'])
      .default('exposure')
      .describe("`exposure` is the API's verdict. `severity` blocks on malware, KEV, and high scores that have a fix."),
    thresholds: THRESHOLDS.severity.extend(THRESHOLDS.exposure.shape).nullish(),
    exceptions: z.array(Exception.safeExtend({ expires: z.string().describe(Expiry.description ?? '') })).nullish(),
  });
  return { title: 'Assay policy', ...z.toJSONSchema(either, { io: 'input', target: 'draft-7' }) };
}
