/** The qualifiers that change an answer. */
const QUALIFIERS = ['distro', 'upstream', 'epoch', 'os_distro', 'os_version', 'rpmmod', 'modularitylabel'];

/** Puts a purl together again that was pasted into the query unencoded: `&` has cut off qualifiers, and `+` is a space. */
export function wholePurl(purl: string, query: URLSearchParams): string {
  const [path = '', subpath] = purl.trim().split('#');
  const cutOff = QUALIFIERS.flatMap((key) => query.getAll(key).map((value) => `&${key}=${value}`)).join('');
  const qualified = path.includes('?') ? path + cutOff : path + cutOff.replace('&', '?');
  return (subpath === undefined ? qualified : `${qualified}#${subpath}`).replaceAll(' ', '+');
}
