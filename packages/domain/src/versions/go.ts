import { remember } from './remember.ts';
import type { Scheme } from './scheme.ts';
import { semver } from './semver.ts';

const MAX_LENGTH = 256;
const EXPERIMENTS = /[ -]X:[\w,]+$/;
const TOOLCHAIN = /^(\d+)\.(\d+)(?:\.(\d+))?(?:(alpha|beta|rc)(\d+))?$/;
// After `go1.21.2`, a hyphen starts a vendor's name, unless it is a stage or marks a build between releases.
const PREFIXED = /^go(\d[\da-z.]*)(?:-(alpha|beta|rc)\.?(\d+))?(?:[-+](?!devel)[\w.+-]+)?$/;

/** Rewrites a toolchain's spelling, such as `go1.21rc2`, as SemVer. Any other text stays as it is. */
function toSemver(text: string): string {
  const version = text.replace(EXPERIMENTS, '');
  const [, release, ...stage] = PREFIXED.exec(version) ?? [];
  const match = TOOLCHAIN.exec(release === undefined ? version : release + stage.join(''));
  if (!match) return text;
  const [, major, minor, patch = '0', word, number] = match;
  return `${major}.${minor}.${patch}${word ? `-${word}.${number}` : ''}`;
}

const reading = (read: Scheme['parse']) =>
  remember((text) => (text.trim().length > MAX_LENGTH ? null : read(toSemver(text.trim()))));

const bound = reading(semver.bound);

export const goVersions: Scheme = { parse: reading(semver.parse), bound, ceiling: bound };
