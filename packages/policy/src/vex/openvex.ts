import { readTime } from '@assay/api';
import { z } from 'zod';
import type { Statement, Subject } from './statement.ts';

const Text = z.string().nullish();
/** Version 0.0.1 has a bare string where later ones have an object. */
const orText = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((given) => (typeof given === 'string' ? { '@id': given } : given), z.object({ '@id': Text, ...shape }));

const IDENTIFIED = { identifiers: z.object({ purl: Text }).nullish() };
const Components = z.array(orText(IDENTIFIED)).nullish();

const OpenVexStatement = z.object({
  vulnerability: orText({ name: Text, aliases: z.array(z.string()).nullish() }),
  products: z.array(orText({ ...IDENTIFIED, subcomponents: Components })).nullish(),
  subcomponents: Components,
  status: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['not_affected', 'affected', 'fixed', 'under_investigation'])),
  justification: Text,
  impact_statement: Text,
  timestamp: Text,
  last_updated: Text,
});

function subjectOf({ '@id': id, identifiers }: NonNullable<z.infer<typeof Components>>[number]): Subject {
  const purl = identifiers?.purl ?? (/^\s*pkg:/i.test(id ?? '') ? id : undefined);
  return purl ? { purl } : { name: id ?? undefined };
}

export const OpenVex = z
  .object({
    timestamp: Text,
    // Ubuntu keeps the document's own fields here.
    metadata: z.object({ timestamp: Text }).nullish(),
    statements: z.array(OpenVexStatement),
  })
  .transform(({ timestamp, metadata, statements }) =>
    statements.map(({ vulnerability, products, status, ...statement }): Statement => ({
      ids: [vulnerability.name, vulnerability['@id']?.split('/').at(-1), ...(vulnerability.aliases ?? [])].flatMap(
        (id) => id?.trim() || [],
      ),
      products: (products ?? []).map((product) => ({
        ...subjectOf(product),
        subcomponents: (product.subcomponents ?? statement.subcomponents)?.map(subjectOf),
      })),
      clears: status === 'not_affected' || status === 'fixed',
      reason: [status, statement.justification, statement.impact_statement].filter(Boolean).join(': '),
      timeMs: readTime(statement.last_updated ?? statement.timestamp ?? timestamp ?? metadata?.timestamp)?.ms ?? 0,
    })),
  );
