import { z } from 'zod';

/** A product or a package, as a statement names it. */
const Subject = z
  .object({
    purl: z.string(),
    name: z.string(),
    version: z.string(),
    /** A `bom-ref` in an SBOM, with that SBOM's serial number when a BOM-Link gives one. */
    ref: z.string(),
    serial: z.string(),
    /** Exact versions and `vers:` ranges. Without them, any version that the fields above allow. */
    versions: z.array(z.string()),
  })
  .partial();
export type Subject = z.infer<typeof Subject>;

/** What a VEX document says about one flaw. */
const Statement = z.object({
  ids: z.array(z.string()),
  /** Each with the packages in it that the statement is about, if it names them. */
  products: z.array(Subject.extend({ subcomponents: z.array(Subject).optional() })),
  /** It says that the products are not affected, or are fixed. */
  clears: z.boolean(),
  reason: z.string(),
  timeMs: z.number(),
});
export type Statement = z.infer<typeof Statement>;

export const FiledStatement = Statement.extend({ file: z.string() });
export type FiledStatement = z.infer<typeof FiledStatement>;
