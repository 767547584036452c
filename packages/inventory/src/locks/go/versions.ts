const EXACT = /^v(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const RELEASE = /^(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:(alpha|beta|rc)(\d+))?(?:[-+]|$)/;

/** A go.mod file may also name a branch or a commit, which Go resolves when it next runs. */
export const isExact = (version: string) => EXACT.test(version);

function compareParts(left: string, right: string): number {
  const [leftIsNumber, rightIsNumber] = [/^\d+$/.test(left), /^\d+$/.test(right)];
  if (leftIsNumber !== rightIsNumber) return leftIsNumber ? -1 : 1;
  if (leftIsNumber && left.length !== right.length) return left.length - right.length;
  return left === right ? 0 : left < right ? -1 : 1;
}

/** `~` sorts after every pre-release. */
function partsOf(version: string): string[] {
  const [, major = '', minor = '', patch = '', preRelease = '~'] = EXACT.exec(version) ?? [];
  return [major, minor, patch].concat(preRelease.split('.'));
}

/** Of two exact versions, in the order of semantic versioning. */
export function isBelow(version: string, other: string): boolean {
  const [left, right] = [partsOf(version), partsOf(other)];
  for (let at = 0; at < Math.min(left.length, right.length); at++) {
    const order = compareParts(left[at] ?? '', right[at] ?? '');
    if (order !== 0) return order < 0;
  }
  return left.length < right.length;
}

/** A release of Go, such as 1.22.5 or 1.23rc1, as the version of a module. */
export function versionOfRelease(release: string): string | undefined {
  const [, major, minor = '0', patch = '0', stage, number] = RELEASE.exec(release) ?? [];
  return major && `v${major}.${minor}.${patch}${stage ? `-${stage}.${number}` : ''}`;
}
