import type { Span } from '@assay/contracts';

/** How one product writes its versions, where the common scheme is not enough. All text is in lower case. */
export interface VersionForm {
  /** Finds the version, as its first group, in output where it is not the first number after the product's name. */
  printed?: RegExp;
  /** Text that looks like this product's version and is something else's. */
  foreign?: RegExp;
  /** Brings a version from a user or from an advisory into the common form. */
  rewrite?: (version: string) => string;
  /** Does more to a user's version, once it is rewritten. Null refuses it. */
  typed?: (version: string) => string | null;
  /** Says what an advisory's span means, where that is not what its bounds say. */
  respan?: (span: Span) => Span;
  /** Shown when a version is refused, in place of one from the advisories. */
  example?: string;
}
