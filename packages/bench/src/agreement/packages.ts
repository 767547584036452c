// How a package is named to each tool. None of this is taken from Assay, so that its faults show.

/** A package as OSV names it. The ecosystem of a distribution includes the release, as in `Debian:12`. */
export interface Package {
  ecosystem: string;
  name: string;
  version: string;
}

const REGISTRIES: Record<string, string> = {
  npm: 'npm',
  PyPI: 'pypi',
  Maven: 'maven',
  Go: 'golang',
  'crates.io': 'cargo',
  RubyGems: 'gem',
  NuGet: 'nuget',
  Packagist: 'composer',
};

const DISTRIBUTIONS: Record<string, { type: string; vendor: string }> = {
  Debian: { type: 'deb', vendor: 'debian' },
  Ubuntu: { type: 'deb', vendor: 'ubuntu' },
  Alpine: { type: 'apk', vendor: 'alpine' },
  AlmaLinux: { type: 'rpm', vendor: 'almalinux' },
  'Rocky Linux': { type: 'rpm', vendor: 'rocky' },
};

/** OSV's names, which are also its folders. */
export const ECOSYSTEMS = [...Object.keys(REGISTRIES), ...Object.keys(DISTRIBUTIONS)];

export const withoutRelease = (ecosystem: string) => ecosystem.replace(/:.*/, '');

export const labelOf = ({ ecosystem, name, version }: Package) => `${ecosystem} ${name} ${version}`;

export function purlOf({ ecosystem, name, version }: Package): string {
  const base = withoutRelease(ecosystem);
  const path = name
    .split(base === 'Maven' ? ':' : '/')
    .map(encodeURIComponent)
    .join('/');
  const rest = `${path}@${encodeURIComponent(version)}`;
  const distribution = DISTRIBUTIONS[base];
  if (!distribution) return `pkg:${REGISTRIES[base]}/${rest}`;

  const { type, vendor } = distribution;
  const release = /:v?(\d[\d.]*|sid|edge)(?=:|$)/.exec(ecosystem)?.[1] ?? '';
  return `pkg:${type}/${vendor}/${rest}?distro=${vendor}-${release}&upstream=${path}`;
}
