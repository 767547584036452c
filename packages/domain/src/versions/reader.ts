import type { Conventions } from './conventions.ts';
import type { VersionForm } from './forms/form.ts';
import { namesRange, offerVersionIn, versionFinder } from './printed.ts';
import { splitVersion } from './product.ts';
import { namesDistribution, withoutBuild, withoutDistribution, withoutEpoch, withoutRevision } from './suffix.ts';
import { isYear } from './years.ts';

/** A product's version in the common form. It is null when the text is refused, and the note then says what to give. */
export type ReadVersion = { version: string; note: string | undefined } | { version: null; note: string };

interface Found {
  version: string;
  /** What was cut off behind it. */
  rest: string;
  /** It is a distribution's build, which may have fixes that its number does not show. */
  packaged: boolean;
}

const PLAIN = /^\d+(?:\.\d+)+$/;
/** As in `20-alpine` and `8.2-fpm`. */
const IMAGE_VARIANT = /^-(?!final|release|stable|ga\b|ce\b|ee\b)[a-z]{3}/;

/** Tags write 8.4.0 as `8_4_0`, and now and then as `8-4-0`. */
const withDots = (text: string) =>
  isYear(text) ? text : text.replace(/^\d+(?:(?:_\d+)+|(?:-\d+){2,})/, (numbers) => numbers.replace(/[-_]/g, '.'));

/** Reads a product's version as people type it, programs print it and releases are tagged. `names` are the product's. */
export function versionReader(form: VersionForm, conventions: Conventions, names: string[]) {
  const { rewrite = (version: string) => version, typed = (version: string) => version } = form;
  const example = form.example ?? conventions.example;
  const hint = example ? `Give a version in the form of ${example}.` : 'Give an exact version such as 1.2.3.';
  let findVersion: ReturnType<typeof versionFinder> | undefined;

  function startOf(text: string): string | null {
    const printed = form.printed?.exec(text)?.[1];
    if (printed !== undefined) return printed;
    if (splitVersion(text)?.prefix && conventions.accepts(text)) return text;
    return (findVersion ??= versionFinder(names))(text);
  }

  function find(text: string): Found | null {
    if (PLAIN.test(text) || conventions.names(text)) return { version: rewrite(text), rest: '', packaged: false };
    const start = namesRange(text) || form.foreign?.test(text) ? null : startOf(text);
    if (start === null) return null;
    const upstream = withoutDistribution(withoutEpoch(start));
    const rewritten = rewrite(withDots(upstream));
    const cut = withoutBuild(rewritten, conventions.suffixWords);
    const version = conventions.hasRevisions ? cut : withoutRevision(cut);
    return {
      version: rewrite(version),
      rest: rewritten.slice(cut.length) || (start.startsWith(upstream) ? start.slice(upstream.length) : ''),
      packaged: upstream !== start || version !== cut || namesDistribution(text),
    };
  }

  return (given: string): ReadVersion => {
    const text = given.trim().toLowerCase();
    const found = find(text);
    const version = found && typed(found.version);
    const parts = version && splitVersion(version);
    if (!found || !version || !parts || !conventions.accepts(version))
      return { version: null, note: hint + offerVersionIn(text) };

    const length = parts.release.split('.').length;
    const isBare = !parts.suffix && !parts.prefix && !isYear(version);
    const isShort = isBare && length < conventions.fullLength(parseInt(parts.release));
    const isImage = IMAGE_VARIANT.test(found.rest);
    if (length === 1 ? isShort || (isBare && isImage) : isShort && isImage)
      return {
        version: null,
        note: `${version} stands for a whole series of releases, as a floating tag does. Give the full version.`,
      };

    let note;
    if (found.packaged) note = `Checked as upstream version ${version}. Your distribution may have patched it.`;
    else if (isShort) note = `Checked as ${version}.0. For a later release of ${version}, give the full version.`;
    else if (version !== text && `v${version}` !== text) note = `Checked as version ${version}.`;
    return { version, note };
  };
}
