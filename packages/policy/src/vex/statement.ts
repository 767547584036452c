/** A product or a package, as a statement names it. */
export interface Subject {
  purl?: string;
  name?: string;
  version?: string;
  /** A `bom-ref` in an SBOM, with that SBOM's serial number when a BOM-Link gives one. */
  ref?: string;
  serial?: string;
  /** Exact versions and `vers:` ranges. Without them, any version that the fields above allow. */
  versions?: string[];
}

/** What a VEX document says about one flaw. */
export interface Statement {
  ids: string[];
  /** Each with the packages in it that the statement is about, if it names them. */
  products: (Subject & { subcomponents?: Subject[] })[];
  /** It says that the products are not affected, or are fixed. */
  clears: boolean;
  reason: string;
  timeMs: number;
}
