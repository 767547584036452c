export interface Purl {
  type: string;
  namespace: string | undefined;
  name: string;
  version: string | undefined;
}

/** Text with a stray percent sign stays as it is. */
export function decodePercents(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Reads the parts of a package URL that identify a package. It takes what generators really write, such as an
 * unescaped `@scope` or `pkg://`, and ignores qualifiers, since a fault there leaves the meaning plain.
 */
export function parsePurl(text: string): Purl | null {
  const [, type, rest] = /^pkg:\/*([a-z][a-z0-9.+-]*)\/+([^?#]*)/i.exec(text.trim()) ?? [];
  if (type === undefined || rest === undefined) return null;
  const at = rest.lastIndexOf('@');
  const isScope = at === 0 && rest.includes('/');
  const [path, version] = at < 0 || isScope ? [rest, ''] : [rest.slice(0, at), rest.slice(at + 1)];
  const segments = path.split('/').filter(Boolean).map(decodePercents);
  const name = segments.pop();
  if (!name) return null;
  return {
    type: type.toLowerCase(),
    namespace: segments.join('/') || undefined,
    name,
    version: decodePercents(version) || undefined,
  };
}
