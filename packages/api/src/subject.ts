// What one check asks about: a product and a version, or a package URL.
import { z } from 'zod';
import { CONTROL_CHARACTER, EcosystemName, Name } from './names.ts';
import { parsePurl } from './purl.ts';

export const MAX_PURL_LENGTH = 2048;

function isPurl(text: string): boolean {
  const purl = parsePurl(text);
  return (
    purl !== null &&
    [purl.name, purl.namespace ?? '-', purl.version ?? '-'].every((part) => Name.safeParse(part).success)
  );
}

export const PurlText = z
  .string('must be a string')
  .max(MAX_PURL_LENGTH, { error: `must be at most ${MAX_PURL_LENGTH} characters`, abort: true })
  .refine(
    (text) => !CONTROL_CHARACTER.test(text) && isPurl(text),
    'must be a package URL such as pkg:maven/org.example/widget@1.2.3',
  );

export const SUBJECT_FIELDS = {
  product: Name.describe('A slug such as `nginx`, a CPE `vendor:product`, or a package name. Give this or `purl`.'),
  version: Name.describe('An exact version. Beside `purl`, it is needed only when that has none.'),
  ecosystem: EcosystemName.describe('Looks only in this registry.'),
  purl: PurlText.describe('A package URL, with `distro`, `upstream` and `epoch` for a package of a distribution.'),
};

type Subject = { [Field in keyof typeof SUBJECT_FIELDS]?: string | null };

/** Adds an issue for each field that is missing, or that contradicts the purl. */
export function requireOneSubject({ product, version, ecosystem, purl }: Subject, context: z.RefinementCtx): void {
  const refuse = (field: keyof Subject, message: string) =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (purl === undefined || purl === null) {
    if (product === undefined) refuse('product', 'is required');
    if (version === undefined) refuse('version', 'is required');
    return;
  }
  const written = parsePurl(purl)?.version;
  if (product !== undefined || ecosystem) refuse('purl', 'must not be given beside product or ecosystem');
  else if (written === undefined && version === undefined)
    refuse('purl', 'must name a version, as in pkg:npm/lodash@4.17.21');
  else if (written !== undefined && version !== undefined && written !== version)
    refuse('version', "must not differ from the purl's");
}
