// Purls that a generator spoiled, in a way that has only one reading.
import { decodePercents, type Purl } from '@assay/api';

type Repair = (purl: Purl, componentName: string) => Purl;

const pathOf = ({ namespace, name }: Purl) => (namespace ? `${namespace}/${name}` : name);

function withPath(purl: Purl, path: string): Purl {
  const slash = path.lastIndexOf('/');
  return { ...purl, namespace: slash > 0 ? path.slice(0, slash) : undefined, name: path.slice(slash + 1) };
}

/** No registry has a percent sign in a name or a version, so one that is left was encoded twice. */
const decodedAgain = (purl: Purl): Purl => ({
  ...withPath(purl, decodePercents(pathOf(purl))),
  version: purl.version && decodePercents(purl.version),
});

/** `nickname@npm:debug@4.4.2` installs debug. Unescaped, its parts land in any of the purl's fields. */
const npmAlias: Repair = (purl) => {
  const whole = `${pathOf(purl)}@${purl.version ?? ''}`;
  const [alias, at] = [whole.indexOf('@npm:'), whole.lastIndexOf('@')];
  const start = alias + '@npm:'.length;
  return alias < 0 || at <= start ? purl : { ...withPath(purl, whole.slice(start, at)), version: whole.slice(at + 1) };
};

const pypiExtras: Repair = (purl) => ({ ...purl, name: /^([\w.-]+) ?\[[^\]]*\]$/.exec(purl.name)?.[1] ?? purl.name });

/** Syft moves the end of a long module path into the subpath. The component's name has the whole path. */
const goSubpath: Repair = (purl, componentName) => {
  const whole = `${pathOf(purl)}/${purl.subpath ?? ''}`;
  const isModule = purl.subpath && whole.toLowerCase() === componentName.toLowerCase();
  return isModule ? { ...withPath(purl, whole), subpath: undefined } : purl;
};

/** Go adds its experiments to its version, as in `go1.22.1 X:boringcrypto`. */
const goExperiments: Repair = (purl) =>
  pathOf(purl) === 'stdlib' ? { ...purl, version: purl.version?.split(/[ -]X:/)[0] } : purl;

const REPAIRS = new Map([
  ['npm', [npmAlias]],
  ['pypi', [pypiExtras]],
  ['golang', [goSubpath, goExperiments]],
]);

export const repaired: Repair = (purl, componentName) =>
  (REPAIRS.get(purl.type) ?? []).reduce((mended, repair) => repair(mended, componentName), decodedAgain(purl));
