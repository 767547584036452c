// The reference library, packageurl-js 2.0, would lose findings here. It lower-cases npm names, though `JSONStream` and
// `jsonstream` are two packages; it reads a qualifier's `+` as a space, so `upstream=g++` becomes `g`; and it throws away a
// whole purl for one faulty qualifier.

export interface Purl {
  type: string;
  namespace: string | undefined;
  name: string;
  version: string | undefined;
  /** By their keys in lower case. Empty ones are left out. */
  qualifiers: ReadonlyMap<string, string>;
  subpath: string | undefined;
}

/** Text with a stray percent sign stays as it is. */
export function decodePercents(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A `+` is itself here, and not a space. */
function readQualifiers(text: string): Map<string, string> {
  const qualifiers = new Map<string, string>();
  for (const pair of text.split('&')) {
    const equals = pair.indexOf('=');
    const value = decodePercents(pair.slice(equals + 1)).trim();
    if (equals > 0 && value !== '') qualifiers.set(pair.slice(0, equals).toLowerCase(), value);
  }
  return qualifiers;
}

const segmentsOf = (path: string) => path.split('/').filter(Boolean).map(decodePercents);

/**
 * Reads a package URL. It takes what generators really write, such as an unescaped `@scope` or `pkg://`, and passes
 * over a faulty qualifier, which leaves the package's name plain.
 */
export function parsePurl(text: string): Purl | null {
  const [, type, rest, query = '', subpath = ''] =
    /^pkg:\/*([a-z][a-z0-9.+-]*)\/+([^?#]*)(?:\?([^#]*))?(?:#(.*))?/i.exec(text.trim()) ?? [];
  if (type === undefined || rest === undefined) return null;
  const at = rest.lastIndexOf('@');
  const isScope = at === 0 && rest.includes('/');
  const [path, version] = at < 0 || isScope ? [rest, ''] : [rest.slice(0, at), rest.slice(at + 1)];
  const segments = segmentsOf(path);
  const name = segments.pop();
  if (!name) return null;
  return {
    type: type.toLowerCase(),
    namespace: segments.join('/') || undefined,
    name,
    version: decodePercents(version) || undefined,
    qualifiers: readQualifiers(query),
    subpath: segmentsOf(subpath).join('/') || undefined,
  };
}
