const MAX_VERSIONS = 16;
const VERSION = String.raw`\d+(?:\.\d+)+[\w-]*`;

const BOUND = new RegExp(
  String.raw`(?:\b(?:before|prior to|through|up to(?:,? and including,?)?|(?:fixed|patched) in|earlier than)|<=?) ?(?:versions? )?v?(${VERSION})|\b(\d+(?:\.\d+)+\w*) (?:and|or) (?:earlier|prior|below|older)`,
  'g',
);

/** "before 1.2.3", or "fixed in 1.2.3, 2.0.1 and 2.1.4". */
const FIXES = new RegExp(
  String.raw`\b(?:before|prior to|earlier than|(?:fixed|patched|resolved) in) (?:versions? )?(v?${VERSION}(?:(?:,|,? and) v?${VERSION}(?= and v?\d|[,.;)]|$))*)`,
  'gi',
);
/** Such a text is about something unfixed, so a fix that it names belongs to something else. */
const UNFIXED =
  /\b(?:no (?:known |available )?(?:fix|patch)|unpatched|(?:not|n't) (?:yet )?(?:been |be )?(?:fixed|patched)|all versions of (?:(?!before|prior to)[^;])*?(?:;|\. |$))/i;

const some = (versions: string[]) => (versions.length > 0 ? [...new Set(versions)].slice(0, MAX_VERSIONS) : undefined);

/** The upper bounds, inclusive or not, that an advisory's text names. */
export const textBoundsOf = (text: string) =>
  some([...text.matchAll(BOUND)].map((match) => match[1] ?? match[2] ?? ''));

export function textFixesOf(text: string): string[] | undefined {
  const plain = text.replaceAll('`', '').replace(/\s+/g, ' ');
  const fixes = [...plain.matchAll(FIXES)].flatMap(([, list = '']) => list.match(new RegExp(VERSION, 'g')) ?? []);
  return fixes.length > 0 && UNFIXED.test(plain) ? undefined : some(fixes);
}
