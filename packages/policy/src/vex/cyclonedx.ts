import { decodePercents, readTime } from '@assay/api';
import { z } from 'zod';
import type { Statement, Subject } from './statement.ts';

const Text = z.string().nullish();
const CLEARING = ['not_affected', 'false_positive', 'resolved', 'resolved_with_pedigree'];

/** Its children are parsed in their turn, so that depth costs no stack. */
const Component = z.object({
  'bom-ref': Text,
  name: Text,
  version: Text,
  purl: Text,
  components: z.array(z.unknown()).nullish(),
});

const Affected = z.object({
  ref: z.string(),
  versions: z.array(z.object({ version: Text, range: Text, status: Text })).nullish(),
});

const State = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum([...CLEARING, 'exploitable', 'in_triage']));

const Vulnerability = z.object({
  id: Text,
  references: z.array(z.object({ id: Text })).nullish(),
  updated: Text,
  analysis: z.object({ state: State.nullish(), justification: Text, detail: Text, lastUpdated: Text }).nullish(),
  affects: z.array(Affected).nullish(),
});

function subjectsByRef(top: unknown[]): Map<string, Subject> {
  const subjects = new Map<string, Subject>();
  const waiting = [...top];
  for (const next of waiting) {
    const { 'bom-ref': ref, name, version, purl, components } = Component.safeParse(next).data ?? {};
    if (ref) subjects.set(ref, purl ? { purl } : { name: name ?? undefined, version: version ?? undefined });
    for (const child of components ?? []) waiting.push(child);
  }
  return subjects;
}

/** A reference leads into the same document, or by a BOM-Link into another. Generators often use a purl as the `bom-ref`. */
function subjectAt(given: string, own: Map<string, Subject>): Subject {
  const [, serial, fragment] = /^urn:cdx:([^/]+)\/\d+#(.*)$/i.exec(given) ?? [];
  const ref = fragment === undefined ? given : decodePercents(fragment);
  const purl = [fragment ?? given, ref].find((text) => /^pkg:/i.test(text));
  return (serial ? undefined : own.get(ref)) ?? (purl ? { purl } : { ref, serial });
}

/** Where only some of the versions are called unaffected, a statement that clears is about those. */
function versionsOf({ versions }: z.infer<typeof Affected>, clears: boolean): string[] | undefined {
  if (!versions?.length) return undefined;
  const unaffected = versions.filter(({ status }) => status === 'unaffected');
  const meant = clears && unaffected.length > 0 ? unaffected : versions;
  return meant.flatMap(({ version, range }) => version ?? range ?? []);
}

export const CycloneDxVex = z
  .object({
    metadata: z.object({ timestamp: Text, component: z.unknown().optional() }).nullish(),
    components: z.array(z.unknown()).nullish(),
    vulnerabilities: z.array(Vulnerability, 'is missing, so this is an SBOM without VEX statements'),
  })
  .transform(({ metadata, components, vulnerabilities }) => {
    const own = subjectsByRef([metadata?.component, ...(components ?? [])]);
    return vulnerabilities.flatMap(({ id, references, updated, analysis, affects }): Statement[] => {
      if (!analysis?.state) return [];
      const clears = CLEARING.includes(analysis.state);
      const statement = {
        ids: [{ id }, ...(references ?? [])].flatMap((reference) => reference.id?.trim() || []),
        products: (affects ?? []).map((affected) => ({
          ...subjectAt(affected.ref, own),
          versions: versionsOf(affected, clears),
        })),
        clears,
        reason: [analysis.state, analysis.justification, analysis.detail].filter(Boolean).join(': '),
        timeMs: readTime(analysis.lastUpdated ?? updated ?? metadata?.timestamp)?.ms ?? 0,
      };
      return [statement];
    });
  });
