// What may be typed around a name.
import { AnyEcosystem, parsePurl } from '@assay/api';
import { requestOf } from '../check/request.ts';
import { readDistroPurl } from '../distros/purl.ts';
import { ecosystemOfPurl } from '../ecosystems/index.ts';
import { parseCpe } from '../ranges/cpe.ts';

export interface Reading {
  name: string;
  version?: string;
  /** Only this registry or distribution is meant. */
  ecosystem?: AnyEcosystem;
}

/** As in `lodash 4.17.21`, `lodash@4.17.21`, `django==4.2`, `nginx/1.18.0`, `group:artifact:1.0` and `log4j-2.14.1`. */
const VERSIONED = /^(.+?)(?:(?:\s*(?:@|==?)\s*|\s+|:)(v?\d\S*)|[-/](v?\d+\.\d\S*))$/i;
/** A range or a tag, as copied from a manifest. It is no version that a check takes. */
const RANGED = /^(.+?)\s*(?:@|[<>^~!]).*$/;
const ARCHIVE = /\.(jar|war|gem|tgz|zip|tar\.\w+)$/i;

function withoutVersion(text: string): Reading | undefined {
  const [, name, spaced, joined] = VERSIONED.exec(text.replace(ARCHIVE, '')) ?? [];
  if (name && !RANGED.test(name) && !/[<>^~!]$/.test(name)) return { name, version: spaced ?? joined };
  const ranged = RANGED.exec(text)?.[1];
  return ranged ? { name: ranged } : undefined;
}

/** As in `npm lodash`, `pypi:requests` and `openssl debian`. */
function withoutEcosystem({ name, version }: Reading): Reading | undefined {
  const words = name.split(/\s+|(?<=^[\w.]+):/);
  const at = words.findIndex((word) => AnyEcosystem.safeParse(word.toLowerCase()).success);
  if (at < 0 || words.length < 2) return undefined;
  return { name: words.toSpliced(at, 1).join(' '), version, ecosystem: AnyEcosystem.parse(words[at]?.toLowerCase()) };
}

/** The ways to read a text, the most literal first: the 10 of "windows 10" is part of a name. */
export function readingsOf(text: string): [Reading, ...Reading[]] {
  const purl = parsePurl(text);
  if (purl) {
    const { name, version } = requestOf([text, '', 'purl', false]);
    const ecosystem = ecosystemOfPurl(purl.type) ?? readDistroPurl(purl, version)?.distro;
    return [{ name, version: version || undefined, ecosystem }];
  }
  const cpe = /^cpe:/i.test(text) && parseCpe(text);
  if (cpe) return [{ name: cpe.product, version: /^[*-]?$/.test(cpe.version) ? undefined : cpe.version }];

  const whole = { name: text };
  const bare = withoutVersion(text);
  return [whole, ...[bare, withoutEcosystem(bare ?? whole)].filter((reading) => reading !== undefined)];
}
