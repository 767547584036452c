/**
 * The registries that the API names, by id, with the title that people know each by. Their rules are in the domain's
 * table of ecosystems, which does not compile until it has an entry for each.
 */
export const ECOSYSTEM_TITLES = {
  npm: 'npm',
  pypi: 'PyPI',
  maven: 'Maven',
  go: 'Go',
  'crates.io': 'crates.io',
  rubygems: 'RubyGems',
  nuget: 'NuGet',
  packagist: 'Packagist',
};

/** The Linux distributions, likewise. Their packages are asked about by purl, which can name the release. */
export const DISTRO_TITLES = {
  debian: 'Debian',
  ubuntu: 'Ubuntu',
  alpine: 'Alpine',
  almalinux: 'AlmaLinux',
  rocky: 'Rocky Linux',
};

export const TITLES = { ...ECOSYSTEM_TITLES, ...DISTRO_TITLES };

/** The registries that every client knows. The others appear only in answers to clients that ask for them. */
export const BASE_ECOSYSTEMS = ['npm', 'pypi'] as const;

export const isBaseEcosystem = (id: string) => id === 'npm' || id === 'pypi';

/** In a subscription's `ecosystems`: every registry, those that are added later too. */
export const ALL_ECOSYSTEMS = 'all';

/** Whether a subscription with these `ecosystems` hears of a registry. */
export const takesEcosystem = (ecosystems: readonly string[] | null | undefined, id: string) =>
  ecosystems ? ecosystems.includes(id) || ecosystems.includes(ALL_ECOSYSTEMS) : isBaseEcosystem(id);
