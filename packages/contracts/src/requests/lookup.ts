// What the portal asks risk-query beside checks. None of it is billed, or part of the public API.
import { AnyEcosystem, FeedHealth, Name, RiskState, Verdict } from '@assay/api';
import { z } from 'zod';
import { operation } from './operation.ts';

/** A product or a package, named so that a check of it can mean nothing else. */
export const Listing = z.object({
  name: z.string(),
  /** Null for a product. */
  ecosystem: AnyEcosystem.nullable(),
  /** What a well-known product is called. */
  title: z.string().optional(),
  /** Set when this, and not the name, is what to check. */
  purl: z.string().optional(),
  /** A distribution's package is checked in one of these. */
  releases: z.array(z.object({ release: z.string(), purl: z.string() })).optional(),
  /** `name` is a name that is known only from malware, though not every version is listed. */
  malware: z.enum(['every_version', 'name', 'some_versions']).optional(),
  /** A check knows the name, and has nothing to answer from. */
  no_data: z.literal(true).optional(),
});
export type Listing = z.infer<typeof Listing>;

export const SearchResult = z.object({
  hits: z.array(Listing),
  /** Further names match. */
  more: z.boolean(),
  /** A version that was typed after the name. */
  version: z.string().optional(),
  /** The id of the advisory that the text names. The hits are then what it affects. */
  advisory: z.string().optional(),
  /** The popular package that the text may be a misspelling of. */
  resembles: z.string().optional(),
  /** Why a purl cannot be judged as it is written. */
  note: z.string().optional(),
});
export type SearchResult = z.infer<typeof SearchResult>;

/** What a result says that it is about. For a distribution's package, that is its source package. */
export const ResultSubject = z.object({
  product: Name,
  version: Name.optional(),
  ecosystem: AnyEcosystem.optional(),
  release: Name.optional(),
});
export type ResultSubject = z.infer<typeof ResultSubject>;

export const ResultContext = z.object({
  /** Others of the same name. `verdict` is set for one that is blocked or warned of at the same version. */
  namesakes: z.array(Listing.extend({ verdict: Verdict.optional() })),
  more_namesakes: z.boolean(),
  /** Why the findings have their levels. */
  levels: z.array(z.object({ risk_state: RiskState, reason: z.string(), ids: z.array(z.string()) })),
  /** Null when the version cannot be judged. */
  upgrade: z
    .object({
      /** As in the result, unless the data has changed since. */
      fixed_version: z.string().nullable(),
      fixed_is_blocked: z.boolean(),
      /** The lowest later version that is an improvement and is not blocked. */
      unblocked_version: z.string().nullable(),
    })
    .nullable(),
  /** Set when a package of the same software is blocked at the `version` that a product's result recommends. */
  dispute: z.object({ version: z.string(), namesake: z.string(), instead: z.string() }).optional(),
  /** Of the feeds on which the answer rests, those that are stale or failing, and the names of those it lacks. */
  feeds: z.object({ ailing: z.array(FeedHealth), missing: z.array(z.string()) }),
});
export type ResultContext = z.infer<typeof ResultContext>;

export const lookup = {
  search: operation('risk-query.search', z.object({ text: z.string() }), SearchResult),
  context: operation('risk-query.context', ResultSubject, ResultContext),
};
