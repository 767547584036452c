import type { VersionForm } from './form.ts';

/** Its groups are the release, the update's number and the update's letter. */
const SPELLINGS = [
  /^(\d\.\d)(?:\.0)?[-_ ]?(?:update|u)[_ ]?(\d)([a-z]?)(?![a-z\d]).*/,
  /^(\d\.\d)[.-](\d)([a-z]?)(?![a-z\d.]).*/,
  /^(\d\.\d)-?()([a-z])$/,
];

/** `8.0.2`, `8.0 Update 2` and NVD's `8.0:update_2` are all 8.0u2, which an entry for the whole of 8.0 covers. */
function rewrite(text: string): string {
  const version = text.replace(/^(?:esxi)?(\d)(\d)(?=u\d)/, '$1.$2');
  const [, release, update, letter] = SPELLINGS.map((spelling) => spelling.exec(version)).find(Boolean) ?? [];
  if (release === undefined) return version;
  return Number(update) > 0 || letter ? `${release}u${Number(update)}${letter}` : release;
}

export const esxi: VersionForm = {
  rewrite,
  // NVD names the patches of 6.5 and 6.7 by date, which no update number can be compared with.
  typed: (version) => version.replace(/^(6\.[57])u.*/, '$1'),
  example: '8.0.2 or 8.0 U2b',
};
