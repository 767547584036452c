// What follows a version's numbers: a part of the version, or the name of a build. All text is in lower case.
import { isStage } from './product.ts';

/** Words that any product may use for a patch level, when a number follows. */
const PATCH_WORDS = new Set('p pl patch u update sp cu r s hotfix hf fp rollup cumulative post a b m'.split(' '));

const DISTRIBUTION_REVISION =
  /[-+~](?:\d[\w.+~]*?)?[.+~]?(?:deb|ubuntu|el|fc|amzn|bpo|dfsg|ds|build|suse|mga|pgdg)(?:\d|$|[-.+~])[\w.+~-]*$/;
const DISTRIBUTION = /\b(?:debian|ubuntu|red hat|centos|fedora|suse|raspbian|amazon linux|rocky|almalinux)\b/;
const REVISION = /-r?\d+(\.\d+)*$/;

export const hasRevision = (version: string) => REVISION.test(version);
export const withoutRevision = (version: string) => version.replace(REVISION, '');
export const namesDistribution = (text: string) => DISTRIBUTION.test(text);

/** Drops an epoch, and what Debian's `+really` replaces. */
export const withoutEpoch = (text: string) => text.replace(/^\S*[+~.]really\.?|^\d+:(?=\d)/, '');

/** Drops a revision such as `-2+deb12u3`, and whatever follows it. */
export function withoutDistribution(text: string): string {
  const first = /^[^\s,()]*/.exec(text)?.[0] ?? '';
  return DISTRIBUTION_REVISION.test(first) ? first.replace(DISTRIBUTION_REVISION, '') : text;
}

/**
 * Cuts a text that starts with a version where that version ends: at the first word that is no pre-release, no patch
 * level and not among `known`, the words and brackets of the product's own versions.
 */
export function withoutBuild(text: string, known: ReadonlySet<string>): string {
  const token = known.has('(') ? /([-._~ ()]*)(\d+|[a-z]+)\)?/y : /([-._~ ]?)(\d+|[a-z]+)/y;
  let end = (token.lastIndex = /^[a-z]*[-_ .]?\d+(?:\.\d+)*/.exec(text)?.[0].length ?? 0);
  let afterWord = false;
  for (let match; (match = token.exec(text)); end = token.lastIndex) {
    const [, separator, part = ''] = match;
    const rest = text.slice(token.lastIndex);
    if (/^\d/.test(part)) {
      if (separator === ' ' && !(afterWord && part.length < 4)) break;
      afterWord = false;
      continue;
    }
    const numbered = /^[-._ ]?(?:\d|update)/.test(rest);
    const isLetterRelease = separator === '' && part.length <= 3;
    const isKnown = part.length > 1 ? isStage(part) || known.has(part) : known.has(part) && separator !== ' ';
    if (!(isLetterRelease || isKnown || (numbered && (PATCH_WORDS.has(part) || known.has(part))))) break;
    afterWord = true;
  }
  return text.slice(0, end);
}
